// What each task that has yet to begin would be started with, all checked before any is.

import { historyFor, unstartedRun } from '../engine/preview.ts';
import type { StartRequest } from '../engine/start.ts';
import { targetForNewRun } from '../github/target.ts';
import { type Estimate, sumEstimates } from '../pipeline/routing/estimate.ts';
import { routeFrom } from '../pipeline/routing/situation.ts';
import { ClosedIssue, type PullRequestTarget } from '../protocol/github.ts';
import type { History } from '../protocol/history.ts';
import { UserError } from '../support/errors.ts';
import { count } from '../support/text.ts';
import type { BatchEntry } from './batch-file.ts';
import type { Batch, BatchRequest } from './open.ts';
import type { BatchTask } from './planning/tasks.ts';

/** Makes an entry's request, for a worktree that starts from `commit`. */
export type RequestMaker = (entry: BatchEntry, commit: string) => Promise<StartRequest>;

export type Requests = Map<BatchTask, StartRequest>;

/** Throws one `UserError` for all the entries that cannot be started. A closed issue only has its task skipped. */
export async function requestsFor(
  batch: Batch,
  entries: readonly BatchEntry[],
  make: RequestMaker,
  signal?: AbortSignal,
): Promise<Requests> {
  const requests: Requests = new Map();
  const places = new Map<string, string[]>();
  for (const [at, entry] of entries.entries()) {
    // A long list of issues takes a while to fetch.
    if (signal?.aborted) return requests;
    const task = batch.tasks[at];
    if (!task?.chosen || task.record.run !== null) continue;
    task.record = { ...task.record, closed_issue: null };
    try {
      const request = await make(entry, batch.commit);
      requests.set(task, request);
      task.budgetUsd = request.plan.settings.budgetUsd;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error instanceof ClosedIssue) task.record = { ...task.record, closed_issue: error.url };
      else places.set(error.message, [...(places.get(error.message) ?? []), entry.where]);
    }
  }
  if (places.size === 0) return requests;
  const problems = [...places].map(([message, [first, ...others]]) => {
    const more = others.length > 0 ? ` and ${count(others.length, 'more task')}` : '';
    return `${first}${more}: ${message}`;
  });
  throw new UserError(problems.join('\n'));
}

/** Finds where each wanted pull request would go. GitHub is asked once for each commit that tasks start from. */
export async function aimPullRequests(batch: Batch, { store, list, pr }: BatchRequest): Promise<void> {
  const targets = new Map<string, PullRequestTarget>();
  for (const [at, { options }] of list.entries.entries()) {
    const task = batch.tasks[at];
    if (!task?.chosen || !(options.pr ?? pr) || !lacksPullRequest(task)) continue;
    const commit = task.run?.worktree?.from.commit ?? batch.commit;
    task.pullRequest = targets.get(commit) ?? (await targetForNewRun(store, { commit }));
    targets.set(commit, task.pullRequest);
  }
}

function lacksPullRequest({ run, record }: BatchTask): boolean {
  if (run === null) return record.run === null && record.closed_issue === null;
  return !run.undone && !run.cleaned && run.pullRequest === null;
}

/** Of each task's first pass. */
export function estimatesFor(requests: Requests): Map<BatchTask, Estimate | undefined> {
  let history: History | undefined;
  const estimate = (request: StartRequest): Estimate | undefined => {
    history ??= historyFor(request);
    return sumEstimates(routeFrom(unstartedRun(request, history), 0).map((choice) => choice.estimate));
  };
  return new Map([...requests].map(([task, request]) => [task, estimate(request)]));
}
