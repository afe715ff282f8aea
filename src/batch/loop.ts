// The loop of a batch: it asks for the next move, hands out the jobs, and notes how each one ends.
import { isDeepStrictEqual } from 'node:util';
import type { Reason, Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { lacksQuota, resetTime, SHORTEST_WAIT_MS } from '../engine/wait.ts';
import { isToMend } from '../pipeline/mending.ts';
import { isForLackOfEvidence } from '../pipeline/no-evidence.ts';
import type { Batch } from './open.ts';
import { commonFault, nextMove } from './planning/schedule.ts';
import type { Grant } from './planning/shares.ts';
import { type BatchTask, isBatchPause, raisedBudget, reasonOf, wantsJob } from './planning/tasks.ts';
import { type BatchVerdict, batchVerdict } from './planning/verdict.ts';
import type { Requests } from './requests.ts';
import type { TaskTracker } from './tracker.ts';
import type { Assignment, Worker } from './worker.ts';

const POLL_MS = 250;

export interface LoopContext {
  store: ChainStore;
  batch: Batch;
  tracker: TaskTracker;
  requests: Requests;
  estimateUsd: number;
  /** Writes the batch's state, if that has changed. */
  save: () => void;
  isStopping: () => boolean;
}

export interface LoopOptions {
  jobs: number;
  /** Whether to sleep through a spent quota, and go on. */
  wait: boolean;
  startWorker: () => Worker;
  /** Called several times a second. `until` is set while the batch sleeps. */
  onProgress: (batch: Batch, until: Date | undefined) => void;
}

export class BatchLoop {
  readonly #context: LoopContext;
  readonly #options: LoopOptions;
  readonly #workers = new Map<Worker, Promise<void>>();
  readonly #endings: (Reason | null)[] = [];
  #quota: { reason: Reason; until: number } | null = null;
  #earliestRetry = 0;
  #wake = (): void => {};

  constructor(context: LoopContext, options: LoopOptions) {
    this.#context = context;
    this.#options = options;
  }

  /** However this ends, no worker outlives it. */
  async run(): Promise<BatchVerdict> {
    const { batch, isStopping } = this.#context;
    if (this.#options.wait) for (const { run } of batch.tasks.filter(wantsJob)) this.#noteQuota(run);
    try {
      while (this.#takeTurn()) await this.#nap();
    } finally {
      this.#stopWorkers();
      await Promise.all(this.#workers.values());
    }
    return batchVerdict({ ...batch, fault: commonFault(this.#endings), stopped: isStopping() });
  }

  /** False once the batch has ended. */
  #takeTurn(): boolean {
    const { batch, tracker, estimateUsd, save, isStopping } = this.#context;
    const { jobs, wait, onProgress } = this.#options;
    const stopping = isStopping();
    if (stopping) this.#stopWorkers();
    if (wait && this.#quota && this.#quota.until <= Date.now()) {
      this.#quota = null;
      this.#earliestRetry = Date.now() + SHORTEST_WAIT_MS;
    }
    tracker.refresh();
    const quota = this.#quota?.reason ?? null;
    const move = nextMove({ ...batch, jobs, estimateUsd, endings: this.#endings, quota, wait, stopping });
    if (move.do === 'start') for (const grant of move.grants) this.#start(grant);
    save();
    onProgress(batch, wait && this.#quota ? new Date(this.#quota.until) : undefined);
    return move.do === 'start';
  }

  #start({ task, ceilingUsd }: Grant): void {
    const { save, tracker } = this.#context;
    const job = this.#jobFor(task);
    const worker = this.#options.startWorker();
    const launch = 'start' in job ? { pid: worker.pid, at: new Date().toISOString() } : null;
    this.#workers.set(worker, Promise.resolve());
    task.job = { ceilingUsd };
    task.record = { ...task.record, launch, error: null };
    save();

    const onBegun = (run: string): void => {
      task.record = { ...task.record, run };
    };
    const ended = worker.perform({ job, ceilingUsd }, onBegun).then((error) => {
      task.job = null;
      tracker.settle(task);
      this.#noteEnding(task, error);
      this.#workers.delete(worker);
      this.#wake();
    });
    this.#workers.set(worker, ended);
  }

  #jobFor(task: BatchTask): Assignment['job'] {
    const { store, requests } = this.#context;
    const { run, pullRequest } = task;
    if (run) return { resume: { store, id: run.id, input: { budgetUsd: raisedBudget(task), pullRequest } } };
    const start = requests.get(task);
    if (start === undefined) throw new Error(`The task ${task.record.key} has neither a run nor a request.`);
    return { start: { ...start, pullRequest } };
  }

  #noteEnding(task: BatchTask, error: string | null): void {
    // A run that is at work elsewhere has refused the worker, which is no failure.
    const failed = error !== null && task.run?.status !== 'running' && !this.#context.isStopping();
    if (failed) task.record = { ...task.record, error };
    const reason = reasonOf(task);
    task.tried = !isBatchPause(reason);
    if (failed && isForLackOfEvidence(error)) return this.#refuseAlike(task, error);
    this.#endings.push(reason);
    if (!failed) this.#noteQuota(task.run);
  }

  /** Tasks with the same checks start from the same base, so they need not try it. One that is to mend it still starts. */
  #refuseAlike(refused: BatchTask, error: string): void {
    const { requests } = this.#context;
    const checks = requests.get(refused)?.plan.checks;
    for (const [task, request] of requests) {
      if (task.run || !wantsJob(task) || isToMend(request) || !isDeepStrictEqual(request.plan.checks, checks)) continue;
      task.record = { ...task.record, error };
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

  #nap(): Promise<void> {
    return new Promise((resolve) => {
      const timer = setTimeout(resolve, POLL_MS);
      this.#wake = (): void => {
        clearTimeout(timer);
        resolve();
      };
    });
  }
}
