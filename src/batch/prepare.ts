// What each task that has yet to begin would be started with, all checked before any is.

import { historyFor, unstartedRun } from '../engine/preview.ts';
import type { StartRequest } from '../engine/start.ts';
import { refusePrivateIssue, targetForNewRun } from '../github/target.ts';
import { cautionsOf } from '../pipeline/cautions.ts';
import { sumEstimates } from '../pipeline/routing/estimate.ts';
import { routeFrom } from '../pipeline/routing/situation.ts';
import { findStartingPoint, isOwnConfig } from '../project/worktrees/starting-point.ts';
import { ClosedIssue, type PullRequestTarget } from '../protocol/github.ts';
import type { History } from '../protocol/history.ts';
import { budgetOf } from '../protocol/spending.ts';
import { UserError } from '../support/errors.ts';
import { count, listSome, oneLine } from '../support/text.ts';
import type { BatchEntry } from './batch-file.ts';
import { type Batch, type BatchRequest, limitOf } from './open.ts';
import { type BatchTask, earlierOf, isOver } from './planning/tasks.ts';
import { reviewSteps } from './steps.ts';

/** Makes an entry's request, for a worktree that starts from `commit`. */
export type RequestMaker = (entry: BatchEntry, commit: string) => Promise<StartRequest>;

/** Checks all that can be checked without starting a task, and returns warnings. */
export async function prepareBatch(
  batch: Batch,
  request: BatchRequest,
  make: RequestMaker,
  signal?: AbortSignal,
): Promise<string[]> {
  await makeRequests(batch, make, signal);
  // Only now is each task's own budget known.
  batch.budgetUsd = limitOf(batch);
  const plans = batch.tasks.flatMap((task) => task.request?.plan ?? []);
  const leftBehind = plans.length > 0 ? await uncommittedWarning(batch) : [];
  await aimPullRequests(batch, request);
  await reviewSteps(batch);
  const cautions = plans.flatMap((plan) => cautionsOf(plan, typeof batch.given === 'number'));
  return [...request.list.warnings, ...leftBehind, ...new Set(cautions)];
}

/** Throws one `UserError` for all the entries that cannot be started. A closed issue only has its task skipped. */
async function makeRequests(batch: Batch, make: RequestMaker, signal?: AbortSignal): Promise<void> {
  const places = new Map<string, string[]>();
  let history: History | undefined;
  for (const task of batch.tasks) {
    // A long list of issues takes a while to fetch.
    if (signal?.aborted) return;
    const { entry } = task;
    if (!entry || !task.chosen || task.record.run !== null) continue;
    task.record.closed_issue = null;
    try {
      task.request = await make(entry, batch.commit);
      task.budgetUsd = budgetOf(task.request.plan.settings) ?? null;
      history ??= historyFor(task.request);
      task.estimate = sumEstimates(routeFrom(unstartedRun(task.request, history), 0).map(({ estimate }) => estimate));
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      if (error instanceof ClosedIssue) task.record.closed_issue = error.url;
      else places.set(error.message, [...(places.get(error.message) ?? []), entry.where]);
    }
  }
  if (places.size === 0) return;
  const problems = [...places].map(([message, [first, ...others]]) => {
    const more = others.length > 0 ? ` and ${count(others.length, 'more task')}` : '';
    return `${first}${more}: ${message}`;
  });
  throw new UserError(problems.join('\n'));
}

/** Throws where the project cannot have worktrees. */
async function uncommittedWarning({ store, file, commit }: Batch): Promise<string[]> {
  const { paths } = await findStartingPoint(store.root, store.handoffDir, { commit });
  const work = paths.filter((path) => !isOwnConfig(path) && !`/${path}`.endsWith(`/${file}`));
  const from = `Tasks start from commit ${commit.slice(0, 7)}`;
  return work.length > 0 ? [`${from}, without your uncommitted work: ${oneLine(listSome(work, 3))}`] : [];
}

/** Finds where each wanted pull request would go. GitHub is asked once for each commit that tasks start from. */
async function aimPullRequests(batch: Batch, { store, pr, base }: BatchRequest): Promise<void> {
  const targets = new Map<string, PullRequestTarget>();
  for (const task of batch.tasks) {
    if (!task.chosen || !(task.entry?.options.pr ?? pr) || !lacksPullRequest(task)) continue;
    // A step's own place is found once the earlier ones have their pull requests.
    const from = task.run?.worktree?.from;
    const commit = from && !from.after ? from.commit : batch.commit;
    task.pullRequest = targets.get(commit) ?? (await targetForNewRun(store, { commit }, base));
    targets.set(commit, task.pullRequest);
    await refusePrivateIssue({ cwd: store.root }, task.pullRequest, task.request?.issue);
  }
  const isToHaveNone = (one: BatchTask): boolean =>
    one.chosen && !one.pullRequest && !isOver(one) && !one.run?.pullRequest;
  for (const task of batch.tasks) {
    const without = task.pullRequest && earlierOf(task).find(isToHaveNone);
    if (!without) continue;
    throw new UserError(
      `${task.entry?.where}: its pull request would publish the work of ${without.record.key}, which is to have none. Give that task \`pr: true\` too.`,
    );
  }
}

function lacksPullRequest({ run, record }: BatchTask): boolean {
  if (run === null) return record.run === null && record.closed_issue === null;
  return !run.undone && !run.cleaned && run.pullRequest === null;
}
