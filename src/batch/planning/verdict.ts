// How a batch stands as a whole.
import type { Reason } from '../../chain/run.ts';
import { isForLackOfEvidence } from '../../pipeline/no-evidence.ts';
import { dollars } from '../../protocol/prices.ts';
import type { BatchSituation } from './schedule.ts';
import { isSpent } from './shares.ts';
import { type BatchTask, isOver, reasonOf, statusOf, type TaskStatus, waitsFor } from './tasks.ts';

type BatchStatus = Exclude<TaskStatus, 'undone' | 'skipped'>;

export interface BatchVerdict {
  status: BatchStatus;
  /** What held the whole batch up, if anything did. */
  reason: Reason | null;
}

export interface BatchStanding extends Pick<BatchSituation, 'tasks' | 'budgetUsd'> {
  /** What the invocation at hand knows beside its tasks. */
  fault?: Reason;
  stopped?: boolean;
}

/** A batch has the first of these that any of its tasks has. */
const PRECEDENCE: BatchStatus[] = [
  'running',
  'failed',
  'interrupted',
  'paused',
  'stopped',
  'pending',
  'needs_attention',
  'passed',
  'approved',
];

export function batchVerdict({ tasks, budgetUsd, fault, stopped }: BatchStanding): BatchVerdict {
  const chosen = tasks.filter((task) => task.chosen);
  // Steps that wait behind one which needs attention are not merely yet to be run.
  const isStuck = chosen.some((task) => statusOf(task) === 'needs_attention');
  const statuses = new Set(chosen.filter((task) => !isStuck || waitsFor(task).length === 0).map(statusOf));
  const status = PRECEDENCE.find((one) => statuses.has(one)) ?? 'passed';
  if (chosen.every(isOver)) return { status, reason: null };
  if (stopped) return { status: 'stopped', reason: { code: 'stopped', message: 'The batch was stopped.' } };
  if (status === 'running') return { status, reason: null };
  if (fault) return { status: 'failed', reason: fault };

  const quota = latestQuota(chosen);
  if (quota) return { status: 'paused', reason: { ...quota, message: 'The usage limit is reached.' } };
  const lacksMoney = chosen.some((task) => !isOver(task) && !task.hold && statusOf(task) !== 'failed');
  if (budgetUsd !== null && lacksMoney && isSpent(budgetUsd, tasks)) {
    const message = `The batch's budget of ${dollars(budgetUsd)} is spent. The work so far is kept.`;
    return { status: 'paused', reason: { code: 'budget', message } };
  }
  const refusal = chosen.map(reasonOf).find((reason) => reason && isForLackOfEvidence(reason.message));
  return { status, reason: refusal ?? null };
}

function latestQuota(tasks: readonly BatchTask[]): Reason | undefined {
  const reasons = tasks.flatMap((task) => reasonOf(task) ?? []).filter(({ code }) => code === 'quota');
  return reasons.toSorted((a, b) => (a.resets_at ?? '').localeCompare(b.resets_at ?? '')).at(-1);
}
