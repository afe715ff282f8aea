import type { ComponentChildren, JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { RunAnswer, RunDetail } from '../../../api.ts';
import { Sections } from '../../parts/blocks.tsx';
import { Card } from '../../parts/card.tsx';
import { useTitle } from '../../parts/page.tsx';
import { Quoted, Verbatim } from '../../parts/quoted.tsx';
import { Loaded } from '../../parts/states.tsx';
import { useAnswer } from '../../state/answer.ts';
import { here, parameter } from '../../state/location.ts';
import { Actions, SendComments } from './actions.tsx';
import { Answers } from './answers.tsx';
import { Comments } from './comments.tsx';
import { RunDiff, useReview } from './diff.tsx';
import { Head } from './head.tsx';
import { arriveAt } from './links.tsx';
import { Scores, StageCosts } from './stages.tsx';
import { SummaryAlone } from './summary.tsx';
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
  useTitle(answer.data?.summary ?? 'Run');
  return (
    <>
      {!answer.data && <h1 class="unseen">Run</h1>}
      <Loaded answer={answer}>
        {(run) => (
          <>
            <Head run={run} />
            {run.detail ? (
              <Review route={route} run={run} detail={run.detail} />
            ) : (
              <SummaryAlone summary={run.summary} />
            )}
          </>
        )}
      </Loaded>
    </>
  );
}

function Review({
  route,
  run: { summary },
  detail,
}: {
  route: string;
  run: RunAnswer;
  detail: RunDetail;
}): JSX.Element {
  const run = { route, halted: summary.status === 'running' ? null : summary.updated_at };
  const review = useReview(run);
  const { account, timeline, handoffs } = detail;
  const tab = parameter('tab');
  useLayoutEffect(() => {
    const part = tab && review.data ? document.getElementById(tab) : null;
    if (part instanceof HTMLDetailsElement) part.open = true;
    arriveAt(part, 'start');
  }, [here.value, review.data === undefined]);
  const isFindings = ({ title }: RunDetail['evidence'][number]): boolean =>
    title === 'Findings' || title === 'Resolved findings';
  return (
    <>
      <Actions key={route} route={route} steering={review.data?.steering} />
      <Answers detail={detail} review={review.data} />
      <RunDiff run={run} whole={review} />
      <Comments route={route} />
      <SendComments route={route} steering={review.data?.steering} />
      <section class="record" aria-label="How it went">
        {account.record.some(isFindings) && (
          <Fold id="findings" title="All findings">
            <Sections document={account.record.filter(isFindings)} />
          </Fold>
        )}
        {timeline.length > 0 && (
          <Fold id="timeline" title="Timeline">
            <Timeline entries={timeline} />
          </Fold>
        )}
        {account.record.some((one) => !isFindings(one)) && (
          <Fold id="handoffs" title="Stages and handoffs">
            <Sections document={account.record.filter((one) => !isFindings(one))} />
            <Scores scores={summary.scores} />
          </Fold>
        )}
        {handoffs.length > 0 && (
          <Fold id="json" title="Handoffs as JSON">
            {handoffs.map(({ file, handoff }, index) => (
              <Card key={index} title={<Quoted text={file ?? ''} />}>
                <Verbatim text={JSON.stringify(handoff, null, 2)} />
              </Card>
            ))}
          </Fold>
        )}
        {summary.stages.length > 0 && (
          <Fold id="cost" title="Cost">
            <StageCosts summary={summary} />
          </Fold>
        )}
      </section>
    </>
  );
}

/** `tab=ID` in the address opens it. */
function Fold({ id, title, children }: { id: string; title: string; children: ComponentChildren }): JSX.Element {
  return (
    <details id={id} tabIndex={-1}>
      <summary>{title}</summary>
      <div class="stack">{children}</div>
    </details>
  );
}
