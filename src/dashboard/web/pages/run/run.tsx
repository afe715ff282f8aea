import type { JSX } from 'preact';
import type { RunSummary } from '../../../../analytics/summary.ts';
import { joinWords } from '../../../../views/figures.ts';
import type { DetailHandoff, RunAnswer, RunDetail } from '../../../api.ts';
import { Tag } from '../../parts/badge.tsx';
import { Blocks, Sections } from '../../parts/blocks.tsx';
import { Card, ToggleCard } from '../../parts/card.tsx';
import { Commands } from '../../parts/commands.tsx';
import { useTitle } from '../../parts/page.tsx';
import { Quoted, Verbatim } from '../../parts/quoted.tsx';
import { Loaded, Notice } from '../../parts/states.tsx';
import { useAnswer } from '../../state/answer.ts';
import { changed, parameter } from '../../state/location.ts';
import { runTitle } from '../../words.ts';
import { Claims, Counts, Findings } from './claims.tsx';
import { RunDiff } from './diff.tsx';
import { Head } from './head.tsx';
import { Scores, StageCosts, Stages } from './stages.tsx';
import { Timeline } from './timeline.tsx';

const LIVE_PACE_MS = 1000;
/** A halted run may be resumed at any moment. */
const HALTED_PACE_MS = 3000;

function paceOf({ summary, detail }: RunAnswer): number | undefined {
  if (detail === null || summary.self_reported) return undefined;
  return summary.status === 'running' ? LIVE_PACE_MS : HALTED_PACE_MS;
}

/** `route` is the run's path, both in the page's URL and under the API. */
export function RunPage({ route }: { route: string }): JSX.Element {
  const answer = useAnswer<RunAnswer>(route, paceOf);
  useTitle(answer.data ? runTitle(answer.data.summary) : 'Run');
  return (
    <>
      {!answer.data && <h1 class="unseen">Run</h1>}
      <Loaded answer={answer}>
        {(run) => (
          <>
            <Head run={run} />
            <div class="run-body">
              {run.detail && run.detail.next.length > 0 && (
                <Card title="What to do next" about="In the project's folder">
                  <Commands items={run.detail.next} />
                </Card>
              )}
              <div class="stack record">
                <Record route={route} run={run} />
              </div>
              <div class="stack">
                <Stages run={run} />
                <Scores scores={run.summary.scores} />
              </div>
            </div>
          </>
        )}
      </Loaded>
    </>
  );
}

function Record({ route, run: { summary, detail } }: { route: string; run: RunAnswer }): JSX.Element {
  if (detail === null) return <SummaryAlone summary={summary} />;
  if (!summary.self_reported) return <Tabs route={route} summary={summary} detail={detail} />;
  return (
    <>
      <Handoffs handoffs={detail.handoffs} />
      <Sections document={detail.evidence} />
    </>
  );
}

function SummaryAlone({ summary }: { summary: RunSummary }): JSX.Element {
  return (
    <>
      <Notice icon="info" tone="accent" title="A team server has only a run's summary">
        <p>
          Handoffs, claims and diffs can hold source code, so they never leave the machine that made them. There,{' '}
          <code>neuralrelay dashboard</code> shows the whole run.
        </p>
      </Notice>
      {!summary.self_reported && <StageCosts summary={summary} />}
      {!summary.self_reported && <Counts summary={summary} />}
    </>
  );
}

function Tabs({ route, summary, detail }: { route: string; summary: RunSummary; detail: RunDetail }): JSX.Element {
  const { timeline, handoffs, claims, findings, evidence } = detail;
  const all = [
    { label: 'Timeline', content: <Timeline entries={timeline} /> },
    { label: 'Handoffs', size: handoffs.length, content: <Handoffs handoffs={handoffs} /> },
    { label: 'Claims', size: claims.length, content: <Claims claims={claims} /> },
    {
      label: 'Findings',
      size: findings.length,
      content: (
        <>
          <Findings findings={findings} />
          <Sections document={evidence} />
        </>
      ),
    },
    { label: 'Diff', content: <RunDiff route={route} live={summary.status === 'running'} /> },
    { label: 'Cost', content: <StageCosts summary={summary} /> },
  ];
  const hadNoAgent = summary.command === 'verify' && summary.stages.length === 0;
  const tabs = hadNoAgent ? all.filter(({ label }) => ['Findings', 'Diff'].includes(label)) : all;
  const chosen = parameter('tab');
  const current = tabs.find(({ label }) => label.toLowerCase() === chosen) ?? tabs[0];
  return (
    <>
      <nav class="tabs" aria-label="Parts of the run">
        {tabs.map((tab) => (
          <a key={tab.label} href={changed({ tab: tab.label.toLowerCase() })} aria-current={tab === current && 'page'}>
            {tab.label} {tab.size ? <small>{tab.size}</small> : null}
          </a>
        ))}
      </nav>
      {current?.content}
    </>
  );
}

function Handoffs({ handoffs }: { handoffs: readonly DetailHandoff[] }): JSX.Element {
  if (handoffs.length === 0) return <Card title="Handoffs" empty="No stage has handed off." />;
  return (
    <>
      {handoffs.map((handoff, index) => (
        <Handoff key={index} {...handoff} />
      ))}
    </>
  );
}

function Handoff({ stage, agent, cycle, file, handoff, readable }: DetailHandoff): JSX.Element {
  return (
    <ToggleCard
      title={
        <>
          <Quoted text={stage} /> {cycle > 0 && <Tag>rework {cycle}</Tag>}
        </>
      }
      about={<Quoted text={joinWords([agent !== stage && agent, file])} />}
      toggle="JSON"
      second={<Verbatim text={JSON.stringify(handoff, null, 2)} />}
    >
      <Blocks blocks={readable} />
    </ToggleCard>
  );
}
