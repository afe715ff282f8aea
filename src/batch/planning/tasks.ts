// Where each task of a batch stands.

import { countedUsd, isFinished } from '../../chain/queries.ts';
import type { Reason, Run, RunStatus } from '../../chain/run.ts';
import type { ShownRun } from '../../engine/as-it-stands.ts';
import type { StartRequest } from '../../engine/start.ts';
import type { Estimate } from '../../pipeline/routing/estimate.ts';
import { isOutstanding, type PullRequestTarget } from '../../protocol/github.ts';
import { type Budget, budgetOf, limitUsd } from '../../protocol/spending.ts';
import type { BatchEntry } from '../batch-file.ts';
import type { TaskRecord } from './state.ts';

export interface BatchTask {
  record: TaskRecord;
  /** Absent once it has left the file. */
  entry?: BatchEntry;
  /** Null until it has begun, and where its folder is gone or cannot be read. */
  run: ShownRun | null;
  /** Of its journal, when `run` was read. */
  journalSize?: number;
  /** Whether this invocation is about it: it is in the file, and `--only` has not left it out. */
  chosen: boolean;
  /** Its own budget, as its entry or the config now gives it. */
  budgetUsd: Budget | null;
  /** What it is started with, and what its first pass may cost. Set where it had yet to begin. */
  request?: StartRequest;
  estimate?: Estimate;
  /** Set where a pull request is wanted that its run has yet to be asked for. */
  pullRequest?: PullRequestTarget;
  /** Set while it holds one of the batch's jobs. */
  job: { ceilingUsd: number | undefined } | null;
  /** Whether it has had its turn in this invocation. A pause that is the batch's own doing does not use that up. */
  tried: boolean;
  /** The tasks whose result it starts from. */
  after?: BatchTask[];
  hold?: Hold;
  /** The facts from which `hold` was last worked out. */
  reviewed?: string;
}

/** Why a step does not go on, or is not to be trusted. `steps` are the keys of those that are the cause. */
export interface Hold extends Reason {
  code: 'waits_for_step' | 'merge_conflict' | 'step_blocked' | 'step_outdated';
  steps: string[];
}

export type TaskStatus = RunStatus | 'pending' | 'undone' | 'skipped';

export function statusOf({ record, run, job, hold }: BatchTask): TaskStatus {
  if (job) return 'running';
  if (run?.undone) return 'undone';
  if (record.closed_issue !== null) return 'skipped';
  if (hold && run?.status !== 'running') {
    if (run && isFinished(run.status)) return 'needs_attention';
    return hold.code === 'waits_for_step' ? 'pending' : 'paused';
  }
  if (record.error !== null || pullRequestFault(run)) return 'failed';
  return run?.status ?? record.status ?? 'pending';
}

export function reasonOf({ record, run, job, hold }: BatchTask): Reason | null {
  if (job) return null;
  if (record.closed_issue !== null) return { code: 'issue_closed', message: `${record.closed_issue} is closed.` };
  if (hold) return { code: hold.code, message: hold.message };
  if (record.error !== null) return { code: 'cannot_start', message: record.error };
  return pullRequestFault(run) ?? run?.reason ?? null;
}

function pullRequestFault(run: Run | null): Reason | undefined {
  if (run?.pullRequest?.status !== 'failed') return undefined;
  return { code: 'pull_request_failed', message: `Its pull request failed. ${run.pullRequest.error}` };
}

/** Its work is done, and what is left costs nothing. */
export function owesPullRequest({ run, pullRequest }: BatchTask): boolean {
  if (run === null || run.undone || !isFinished(run.status)) return false;
  return run.pullRequest ? isOutstanding(run.pullRequest) : pullRequest !== undefined;
}

export function isOver(task: BatchTask): boolean {
  const status = statusOf(task);
  if (status === 'undone' || status === 'skipped') return true;
  return status !== 'pending' && isFinished(status) && !owesPullRequest(task);
}

export function spentOn({ run, record }: BatchTask): number {
  return run ? countedUsd(run) : record.cost_usd;
}

/** A run keeps the budget that it began with, unless its entry has since raised it. */
export function raisedBudget(task: BatchTask): Budget | undefined {
  const { run, budgetUsd } = task;
  if (run === null || budgetUsd === null || owesPullRequest(task)) return undefined;
  return limitUsd(budgetUsd) > Math.max(limitUsd(budgetOf(run.plan.settings)), spentOn(task)) ? budgetUsd : undefined;
}

export function ownBudget(task: BatchTask): Budget | undefined {
  return task.run ? (raisedBudget(task) ?? budgetOf(task.run.plan.settings)) : (task.budgetUsd ?? undefined);
}

/** What its own limit still allows. */
export function ownLimitUsd(task: BatchTask): number {
  return limitUsd(ownBudget(task)) - spentOn(task);
}

/** Whether a job would move it on, with no word from the user. */
export function wantsJob(task: BatchTask): boolean {
  const { run, record } = task;
  if (!task.chosen || task.tried || task.job || task.hold || isOver(task)) return false;
  // Pull requests are opened from the bottom of a stack.
  if (owesPullRequest(task) && earlierOf(task).some((one) => one.job || isToPublish(one))) return false;
  if (run === null) return record.run === null;
  if (run.status !== 'paused') return run.status !== 'running';
  return isBatchPause(run.reason) || (run.reason?.code === 'budget' && raisedBudget(task) !== undefined);
}

function isToPublish(task: BatchTask): boolean {
  return task.chosen && !task.tried && !task.hold && owesPullRequest(task);
}

/** All that it comes after, directly or through others. */
export function earlierOf({ after }: BatchTask): BatchTask[] {
  const found = new Set(after);
  for (const one of found) for (const earlier of one.after ?? []) found.add(earlier);
  return [...found];
}

export function keysOf(tasks: readonly BatchTask[]): string[] {
  return tasks.map(({ record }) => record.key);
}

export function waitsFor({ hold }: BatchTask): string[] {
  return hold?.code === 'waits_for_step' ? hold.steps : [];
}

export function isBatchPause(reason: Reason | null): boolean {
  return reason?.code === 'quota' || reason?.code === 'batch_budget';
}

/** Work that has been paid for in part comes first. What failed before comes last, so that it cannot hold up the rest. */
export function queueOf(tasks: readonly BatchTask[]): BatchTask[] {
  const rank = (task: BatchTask): number => {
    if (owesPullRequest(task)) return 0;
    if (statusOf(task) === 'failed') return 3;
    return task.run ? 1 : 2;
  };
  return tasks.filter(wantsJob).toSorted((a, b) => rank(a) - rank(b));
}
