// The loop of a batch: it asks for the next move, hands out the jobs, and notes how each one ends.

import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import { STOP_FILE } from '../chain/layout.ts';
import type { Reason, Run } from '../chain/run.ts';
import type { ResumeRequest } from '../engine/resume.ts';
import type { StartRequest } from '../engine/start.ts';
import { lacksQuota, resetTime, SHORTEST_WAIT_MS } from '../engine/wait.ts';
import { isToMend } from '../pipeline/mending.ts';
import { isForLackOfEvidence } from '../pipeline/no-evidence.ts';
import { budgetSettings } from '../protocol/spending.ts';
import type { Batch } from './open.ts';
import { commonFault, nextMove } from './planning/schedule.ts';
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

export class BatchLoop {
  readonly #batch: Batch;
  readonly #options: LoopOptions;
  readonly #workers = new Map<Worker, Promise<void>>();
  readonly #endings: (Reason | null)[] = [];
  #quota: { reason: Reason; until: number } | null = null;
  #earliestRetry = 0;
  #saved = '';

  constructor(batch: Batch, options: LoopOptions) {
    this.#batch = batch;
    this.#options = options;
  }

  /** However this ends, no worker outlives it. */
  async run(): Promise<BatchVerdict> {
    if (this.#options.wait) for (const { run } of this.#batch.tasks.filter(wantsJob)) this.#noteQuota(run);
    try {
      while (await this.#takeTurn()) await Promise.race([sleep(POLL_MS), ...this.#workers.values()]);
    } finally {
      this.#stopWorkers();
      await Promise.all(this.#workers.values());
    }
    await reviewSteps(this.#batch);
    return batchVerdict({ ...this.#batch, fault: commonFault(this.#endings), stopped: this.#isStopping() });
  }

  /** False once the batch has ended. */
  async #takeTurn(): Promise<boolean> {
    const batch = this.#batch;
    for (const task of batch.tasks) refreshTask(batch.store, task);
    // Asked again, since a job may end meanwhile. From here on nothing is awaited.
    while (dueStep(batch)) await reviewSteps(batch);
    const { jobs, wait, onProgress } = this.#options;
    const stopping = this.#isStopping();
    if (stopping) this.#stopWorkers();
    if (wait && this.#quota && this.#quota.until <= Date.now()) {
      this.#quota = null;
      this.#earliestRetry = Date.now() + SHORTEST_WAIT_MS;
    }
    const quota = this.#quota?.reason ?? null;
    const move = nextMove({ ...batch, jobs, endings: this.#endings, quota, wait, stopping });
    if (move.do === 'start') for (const grant of move.grants) this.#start(grant);
    this.#save();
    onProgress(batch, wait && this.#quota ? new Date(this.#quota.until) : undefined);
    return move.do === 'start';
  }

  #start({ task, ceilingUsd }: Grant): void {
    const job = jobFor(task, this.#batch);
    const worker = this.#options.startWorker();
    const launch = 'start' in job ? { pid: worker.pid, at: new Date().toISOString() } : null;
    this.#workers.set(worker, Promise.resolve());
    task.job = { ceilingUsd };
    task.record = { ...task.record, launch, error: null };
    this.#save();

    const onBegun = (run: string): void => {
      task.record.run = run;
    };
    const ended = worker.perform({ job, ceilingUsd }, onBegun).then((error) => {
      endJob(this.#batch.store, task);
      this.#noteEnding(task, error);
      this.#workers.delete(worker);
    });
    this.#workers.set(worker, ended);
  }

  #noteEnding(task: BatchTask, error: string | null): void {
    // A run that is at work elsewhere has refused the worker, which is no failure.
    const failed = error !== null && task.run?.status !== 'running' && !this.#isStopping();
    if (failed) task.record.error = error;
    const reason = reasonOf(task);
    task.tried = !isBatchPause(reason);
    if (failed && isForLackOfEvidence(error)) return this.#refuseAlike(task, error);
    this.#endings.push(reason);
    if (!failed) this.#noteQuota(task.run);
  }

  /** Tasks with the same checks and the same base need not try it. One that is to mend it still starts. */
  #refuseAlike(refused: BatchTask, error: string): void {
    for (const task of this.#batch.tasks) {
      if (task.run || !task.request || !wantsJob(task) || isToMend(task.request)) continue;
      if (task.request.worktree?.commit !== refused.request?.worktree?.commit) continue;
      if (!isDeepStrictEqual(task.request.plan.checks, refused.request?.plan.checks)) continue;
      task.record.error = error;
      task.tried = true;
    }
  }

  #noteQuota(run: Run | null): void {
    if (!run?.reason || !lacksQuota(run)) return;
    const until = Math.max(resetTime(run), this.#earliestRetry, this.#quota?.until ?? 0);
    this.#quota = { reason: run.reason, until };
  }

  #stopWorkers(): void {
    for (const worker of this.#workers.keys()) worker.stop();
  }

  #isStopping(): boolean {
    return this.#options.signal.aborted || existsSync(join(this.#batch.folder, STOP_FILE));
  }

  #save(): void {
    const { folder, file, commit, given, budgetUsd: limit_usd, flags } = this.#batch;
    const { budgetUsd, unlimited } = budgetSettings(given);
    const tasks = this.#batch.tasks.map(({ record }) => record);
    if (JSON.stringify(tasks) === this.#saved) return;
    writeState(folder, {
      format: BATCH_FORMAT,
      file,
      commit,
      budget_usd: budgetUsd,
      unlimited,
      limit_usd,
      flags,
      tasks,
    });
    this.#saved = JSON.stringify(tasks);
  }
}

function jobFor(task: BatchTask, { store }: Batch): Assignment['job'] {
  const { run, request, pullRequest } = task;
  if (run) return { resume: { store, id: run.id, input: { budgetUsd: raisedBudget(task), pullRequest } } };
  if (request === undefined) throw new Error(`The task ${task.record.key} has neither a run nor a request.`);
  return { start: { ...request, pullRequest } };
}
