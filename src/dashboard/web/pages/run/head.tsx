// The top of a run's page: what it is, where it stands, and its figures.
import type { JSX } from 'preact';
import { tokensText } from '../../../../analytics/format.ts';
import { count, duration } from '../../../../support/text.ts';
import { joinWords } from '../../../../views/figures.ts';
import type { RunAnswer } from '../../../api.ts';
import { Badge, runLook, statusLook, Tag } from '../../parts/badge.tsx';
import { type Figure, FigureRow } from '../../parts/figures.tsx';
import { Prose, Quoted, Verbatim } from '../../parts/quoted.tsx';
import { Notice } from '../../parts/states.tsx';
import { withQuery } from '../../state/location.ts';
import { codeText, costBasis, costOrNone, momentText, NONE, runTitle, usdText } from '../../words.ts';

const PHASES = new Map([
  ['starting', 'Starting'],
  ['waiting', 'Waiting for the model'],
  ['thinking', 'The model is working'],
  ['tool', 'Using a tool'],
  ['permission', 'Waiting for your permission'],
  ['retrying', 'Trying the service again'],
  ['checking', 'Running the checks'],
]);

export function Head({ run }: { run: RunAnswer }): JSX.Element {
  const { project, summary, detail } = run;
  return (
    <>
      <header class="run-head">
        <nav class="dim" aria-label="Breadcrumb">
          <a href="/runs">Runs</a> / <Quoted text={project.name} href={withQuery('/runs', { project: project.id })} /> /{' '}
          <Quoted text={summary.id} />
        </nav>
        <h1>
          <Quoted text={runTitle(summary)} />
        </h1>
        <p class="row dim">
          <span role="status">
            <Badge {...runLook(summary)} />
          </span>
          {summary.undone && <Tag>undone</Tag>}
          {summary.self_reported && <Tag>self-reported</Tag>}
          <Quoted
            text={joinWords([
              momentText(summary.started_at),
              summary.command === 'start' ? summary.pipeline : summary.command,
              summary.complexity && `${summary.complexity} task`,
            ])}
          />
        </p>
        {detail && detail.task.trim() !== summary.title && (
          <details>
            <summary class="dim">The whole task</summary>
            <p>
              <Quoted text={detail.task} />
            </p>
          </details>
        )}
      </header>
      {detail?.unchecked && <Notice icon="info" tone="warn" title="Not checked by tests" text={detail.unchecked} />}
      <Standing run={run} />
      <FigureRow figures={figuresOf(run)} />
    </>
  );
}

function Standing({ run: { summary, detail } }: { run: RunAnswer }): JSX.Element | null {
  if (summary.self_reported) {
    return (
      <Notice icon="info" tone="dim" title="A chain from NeuralRelay 1.2">
        <p>Nothing in it was measured. Its verdict, its counts and its tokens are the agents' own word.</p>
      </Notice>
    );
  }
  if (detail?.now) {
    const { phase, detail: what, since } = detail.now;
    return (
      <Notice icon="spinner" tone="accent" title={PHASES.get(phase) ?? codeText(phase)}>
        <p class="clamped">
          <Quoted text={joinWords([summary.stages.at(-1)?.name, what, duration(Date.now() - Date.parse(since))])} />
        </p>
      </Notice>
    );
  }
  const reason = detail ? detail.reason : summary.reason_code && codeText(summary.reason_code);
  if (!reason) return null;
  const { icon, tone, label } = statusLook(summary.status);
  return (
    <Notice icon={icon} tone={tone} title={label} text={reason}>
      {detail?.output && <Verbatim text={detail.output} />}
      <ul>
        {detail?.questions
          .filter((question) => !reason.includes(question))
          .map((question) => (
            <li key={question}>
              <Prose text={question} />
            </li>
          ))}
      </ul>
    </Notice>
  );
}

function figuresOf({ summary, detail }: RunAnswer): Figure[] {
  const { cost, scores, verdict, rework_cycles, duration_ms, self_reported_tokens: told } = summary;
  const review: Figure[] = [
    {
      label: 'Quality',
      value: String(scores.quality ?? NONE),
      unit: scores.quality === null ? undefined : '/ 10',
      basis: verdict ? `Review: ${verdict.replaceAll('_', ' ')}` : 'No final review',
    },
    { label: 'Rework', value: String(rework_cycles), basis: rework_cycles === 1 ? 'cycle' : 'cycles' },
  ];
  if (duration_ms === null) {
    return [
      { label: 'Tokens', value: told === null ? NONE : tokensText(told), basis: 'Self-reported, so not priced' },
      ...review,
    ];
  }
  // The summary's time ends at the latest event.
  const sinceThen = detail?.now ? Math.max(0, Date.now() - Date.parse(summary.updated_at)) : 0;
  const handedOut = summary.stages.some((stage) => stage.cost === null);
  const isUnseen = handedOut && cost !== null && summary.stages.every((stage) => stage.cost === null);
  const budget = detail?.budget_usd;
  return [
    {
      label: 'Cost',
      value: costOrNone(isUnseen ? null : cost),
      unit: cost && budget ? `of ${usdText(budget)}` : undefined,
      basis: isUnseen
        ? 'Not known: every stage was handed out'
        : costBasis(cost) + (cost && handedOut ? ', without the stages handed out' : ''),
    },
    {
      label: 'Time',
      value: duration(duration_ms + sinceThen),
      basis: `${count(summary.stages.length, 'stage')}, without pauses`,
    },
    ...review,
  ];
}
