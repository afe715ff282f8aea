import type { JSX } from 'preact';
import { useLayoutEffect } from 'preact/hooks';
import type { RunSummary } from '../../../../analytics/summary.ts';
import type { RunAnswer, RunDetail } from '../../../api.ts';
import { useTitle } from '../../parts/page.tsx';
import { Loaded } from '../../parts/states.tsx';
import { useAnswer } from '../../state/answer.ts';
import { here, parameter } from '../../state/location.ts';
import { Actions, SendComments } from './actions.tsx';
import { Answers } from './answers.tsx';
import { Comments } from './comments.tsx';
import { RunDiff, useReview } from './diff.tsx';
import { Head } from './head.tsx';
import { arriveAt } from './links.tsx';
import { RunRecord } from './record.tsx';
import { SummaryAlone } from './summary.tsx';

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
      <Loaded answer={answer}>{(run) => [<Head run={run} />, <Body route={route} run={run} />]}</Loaded>
    </>
  );
}

function Body({ route, run: { summary, detail } }: { route: string; run: RunAnswer }): JSX.Element {
  return detail ? <Review route={route} summary={summary} detail={detail} /> : <SummaryAlone summary={summary} />;
}

function Review({ route, summary, detail }: { route: string; summary: RunSummary; detail: RunDetail }): JSX.Element {
  const run = { route, halted: summary.status === 'running' ? null : summary.updated_at };
  const review = useReview(run).data;
  const tab = parameter('tab');
  useLayoutEffect(() => {
    const part = tab && review ? document.getElementById(tab) : null;
    if (part instanceof HTMLDetailsElement) part.open = true;
    arriveAt(part, 'start');
  }, [here.value, review === undefined]);
  return (
    <>
      <Actions key={route} route={route} steering={review?.steering} />
      <Answers detail={detail} review={review} />
      <RunDiff run={run} whole={review} />
      <Comments route={route} />
      <SendComments route={route} steering={review?.steering} />
      <RunRecord summary={summary} detail={detail} />
    </>
  );
}
