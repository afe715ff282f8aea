// The loop of a batch: it asks which tasks to start, hands out the jobs, and notes how each one ends.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { STOP_FILE } from '../chain/layout.ts';
import type { Reason } from '../chain/run.ts';
import type { ResumeRequest } from '../engine/resume.ts';
import type { StartRequest } from '../engine/start.ts';
import { lacksQuota, resetTime, SHORTEST_WAIT_MS } from '../engine/wait.ts';
import { isToMend } from '../pipeline/mending.ts';
import { isForLackOfEvidence } from '../pipeline/no-evidence.ts';
import { budgetSettings } from '../protocol/spending.ts';
import type { Batch } from './open.ts';
import { commonFault, nextGrants } from './planning/schedule.ts';
import type { Grant } from './planning/shares.ts';
import { BATCH_FORMAT } from './planning/state.ts';
import { type BatchTask, isBatchPause, raisedBudget, reasonOf, wantsJob } from './planning/tasks.ts';
import { type BatchVerdict, batchVerdict } from './planning/verdict.ts';
import { writeState } from './state-file.ts';
import { dueStep, reviewSteps } from './steps.ts';
import { endJob, refreshTask } from './tracker.ts';

const POLL_MS = 250;

/** Plain data, so that it can be handed to another process. */
export interface Assignment {
  job: { start: StartRequest } | { resume: ResumeRequest };
  ceilingUsd: number | undefined;
}

/** What drives one run. In the product that is a process of its own. */
export interface Worker {
  /** The process that the run's journal will name. */
  pid: number;
  /** Never rejects. Settles once the worker is gone, with the reason if it could not drive the run. */
  perform(assignment: Assignment, onBegun: (id: string) => void): Promise<string | null>;
  /** Asks it to stop the run cleanly. */
  stop(): void;
}

export interface LoopOptions {
  jobs: number;
  /** Whether to sleep through a spent quota, and go on. */
  wait: boolean;
  signal: AbortSignal;
  startWorker: () => Worker;
  /** Called several times a second. `until` is set while the batch sleeps. */
  onProgress: (batch: Batch, until: Date | undefined) => void;
}

/** However this ends, no worker outlives it. */
export async function runLoop(batch: Batch, options: LoopOptions): Promise<BatchVerdict> {
  const { jobs, wait, signal, onProgress } = options;
  const workers = new Map<Worker, Promise<void>>();
  const endings: (Reason | null)[] = [];
  let quota: { reason: Reason; until: number } | undefined;
  let earliestRetry = 0;
  const save = stateSaver(batch);
  const isStopping = (): boolean => signal.aborted || existsSync(join(batch.folder, STOP_FILE));
  const stopWorkers = (): void => workers.forEach((_, worker) => worker.stop());

  function noteQuota({ run }: BatchTask): void {
    if (!run?.reason || !lacksQuota(run)) return;
    quota = { reason: run.reason, until: Math.max(resetTime(run), earliestRetry, quota?.until ?? 0) };
  }

  function noteEnding(task: BatchTask, error: string | null): void {
    // A run that is at work elsewhere has refused the worker, which is no failure.
    const failed = error !== null && task.run?.status !== 'running' && !isStopping();
    if (failed) task.record.error = error;
    const reason = reasonOf(task);
    task.tried = !isBatchPause(reason);
    if (failed && isForLackOfEvidence(error)) return refuseAlike(batch, task, error);
    endings.push(reason);
    if (!failed) noteQuota(task);
  }

  function start({ task, ceilingUsd }: Grant): void {
    const job = jobFor(task, batch);
    const worker = options.startWorker();
    const launch = 'start' in job ? { pid: worker.pid, at: new Date().toISOString() } : null;
    // Listed at once, so that it is stopped if the state cannot be saved.
    workers.set(worker, Promise.resolve());
    task.job = { ceilingUsd };
    task.record = { ...task.record, launch, error: null };
    save();
    const onBegun = (run: string): void => void (task.record.run = run);
    const ended = worker.perform({ job, ceilingUsd }, onBegun).then((error) => {
      endJob(batch.store, task);
      noteEnding(task, error);
      workers.delete(worker);
    });
    workers.set(worker, ended);
  }

  /** False once the batch has ended. */
  async function takeTurn(): Promise<boolean> {
    for (const task of batch.tasks) refreshTask(batch.store, task);
    // Asked again, since a job may end meanwhile. From here on nothing is awaited.
    while (dueStep(batch)) await reviewSteps(batch);
    const stopping = isStopping();
    if (stopping) stopWorkers();
    if (wait && quota && quota.until <= Date.now()) {
      quota = undefined;
      earliestRetry = Date.now() + SHORTEST_WAIT_MS;
    }
    const grants = nextGrants({ ...batch, jobs, endings, quota: quota?.reason ?? null, wait, stopping });
    grants?.forEach(start);
    save();
    onProgress(batch, wait && quota ? new Date(quota.until) : undefined);
    return grants !== null;
  }

  if (wait) batch.tasks.filter(wantsJob).forEach(noteQuota);
  try {
    while (await takeTurn()) await Promise.race([sleep(POLL_MS), ...workers.values()]);
  } finally {
    stopWorkers();
    await Promise.all(workers.values());
  }
  await reviewSteps(batch);
  return batchVerdict({ ...batch, fault: commonFault(endings), stopped: isStopping() });
}

/** Tasks with the same checks and the same base need not try it. One that is to mend it still starts. */
function refuseAlike({ tasks }: Batch, refused: BatchTask, error: string): void {
  for (const task of tasks) {
    if (task.run || !task.request || !wantsJob(task) || isToMend(task.request)) continue;
    if (task.request.worktree?.commit !== refused.request?.worktree?.commit) continue;
    if (!isDeepStrictEqual(task.request.plan.checks, refused.request?.plan.checks)) continue;
    task.record.error = error;
    task.tried = true;
  }
}

/** Gives a function that writes the state, if a task's record has changed. */
function stateSaver(batch: Batch): () => void {
  const { folder, file, commit, given, budgetUsd: limit_usd, flags } = batch;
  const { budgetUsd: budget_usd, unlimited } = budgetSettings(given);
  let saved = '';
  return () => {
    const tasks = batch.tasks.map(({ record }) => record);
    if (JSON.stringify(tasks) === saved) return;
    writeState(folder, { format: BATCH_FORMAT, file, commit, budget_usd, unlimited, limit_usd, flags, tasks });
    saved = JSON.stringify(tasks);
  };
}

function jobFor(task: BatchTask, { store }: Batch): Assignment['job'] {
  const { run, request, pullRequest } = task;
  if (run) return { resume: { store, id: run.id, input: { budgetUsd: raisedBudget(task), pullRequest } } };
  if (request === undefined) throw new Error(`The task ${task.record.key} has neither a run nor a request.`);
  return { start: { ...request, pullRequest } };
}
