// All of a batch's control flow. The same situation always gives the same answer.
import type { Reason } from '../../chain/run.ts';
import { type Grant, share } from './shares.ts';
import { type BatchTask, owesPullRequest, queueOf, statusOf } from './tasks.ts';

/** Faults of the account or the machine, which every other task would meet too. */
const SHARED_FAULTS = ['authentication', 'billing', 'client_missing', 'disk_full'];
/** Faults that may be one task's own, until this many in a row have had the same. */
const STREAK = 3;
const SUSPECT_FAULTS = [
  'cannot_start',
  'check_cannot_start',
  'crashed',
  'engine_error',
  'model_not_found',
  'request_rejected',
  'service_unavailable',
  'stalled',
];

export interface BatchSituation {
  tasks: readonly BatchTask[];
  jobs: number;
  budgetUsd: number | null;
  /** Why each job of this invocation ended, oldest first. Null for a run that ended well. */
  endings: readonly (Reason | null)[];
  /** Set while the quota is known to be spent. `wait` is whether to sleep through that. */
  quota: Reason | null;
  wait: boolean;
  stopping: boolean;
}

/** The tasks to start. With none, the batch waits for something to change. Null once it is to end. */
export function nextGrants(situation: BatchSituation): Grant[] | null {
  const { tasks, jobs, budgetUsd, quota, stopping } = situation;
  const busy = tasks.filter(({ job }) => job !== null).length;
  const queue = stopping || commonFault(situation.endings) ? [] : queueOf(tasks);
  const candidates = quota ? [] : queue.slice(0, jobs - busy);
  const isUnlimited = (task: BatchTask): boolean => budgetUsd === null || owesPullRequest(task);
  const limited = candidates.filter((task) => !isUnlimited(task));
  const grants = [
    ...candidates.filter(isUnlimited).map((task) => ({ task, ceilingUsd: undefined })),
    ...(budgetUsd === null ? [] : share(budgetUsd, tasks, limited)),
  ];

  const sleeps = quota !== null && situation.wait && queue.length > 0;
  // A run that the user resumed by hand holds no job, but the summary waits for it.
  const watches = !stopping && tasks.some((task) => task.chosen && statusOf(task) === 'running');
  return grants.length > 0 || busy > 0 || sleeps || watches ? grants : null;
}

/** The fault for which no more tasks are started. A streak is broken by any task at work that then ends otherwise. */
export function commonFault(endings: BatchSituation['endings']): Reason | undefined {
  const shared = endings.find((reason) => SHARED_FAULTS.includes(reason?.code ?? ''));
  if (shared) return shared;
  const last = endings.at(-1);
  const streak = endings.slice(-STREAK).filter((reason) => reason?.code === last?.code);
  return last && SUSPECT_FAULTS.includes(last.code) && streak.length === STREAK ? last : undefined;
}
