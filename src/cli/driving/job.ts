import { setTimeout as sleep } from 'node:timers/promises';
import type { Run } from '../../chain/run.ts';
import { chainFolder, loadRun, type Store } from '../../chain/store.ts';
import type { EngineOptions } from '../../engine/engine.ts';
import { type ResumeRequest, resumeRun } from '../../engine/resume.ts';
import { type StartRequest, startRun } from '../../engine/start.ts';
import { installedRunners } from '../../runners/installed.ts';

/** Plain data, so that it can be handed to a detached process. */
export type Job = { start: StartRequest } | { resume: ResumeRequest };

export interface JobOptions extends Pick<EngineOptions, 'onEvent'> {
  /** Whether to sleep through a spent quota, and go on. */
  wait: boolean;
  onWait(run: Run, until: Date): void;
}

/** Where the service did not say when its quota resets. */
const UNKNOWN_RESET_MS = 15 * 60_000;
/** Keeps a reset time that has passed in vain from becoming a busy loop. */
const SHORTEST_WAIT_MS = 30_000;
const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

export function storeOf(job: Job): Store {
  return 'start' in job ? { root: job.start.root, handoffDir: job.start.plan.settings.handoffDir } : job.resume.store;
}

/** Drives a run until it halts. Ctrl-C, a closed terminal or a polite kill stops it cleanly. */
export async function performJob(job: Job, options: JobOptions): Promise<Run> {
  const store = storeOf(job);
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  for (const signal of STOP_SIGNALS) process.on(signal, abort);
  const engine = { runners: installedRunners(store.root), signal: stop.signal, onEvent: options.onEvent };

  /** False if the run was stopped, or resumed by someone else, in the meantime. */
  const sleepThroughQuota = async (run: Run, shortestMs: number): Promise<boolean> => {
    const resetsAt = run.reason?.resets_at
      ? Date.parse(run.reason.resets_at)
      : Date.parse(run.updatedAt) + UNKNOWN_RESET_MS;
    const until = Math.max(resetsAt, Date.now() + shortestMs);
    if (until > Date.now()) options.onWait(run, new Date(until));
    const untouched = (): boolean =>
      !stop.signal.aborted && loadRun(chainFolder(store, run.id)).run.updatedAt === run.updatedAt;
    // In short naps against the wall clock, which goes on while a laptop sleeps.
    while (Date.now() < until && untouched()) await sleep(Math.min(1000, until - Date.now()));
    return untouched();
  };
  const waits = (run: Run): boolean => options.wait && run.status === 'paused' && run.reason?.code === 'quota';

  try {
    if ('resume' in job && options.wait) {
      const { run } = loadRun(chainFolder(store, job.resume.id));
      if (waits(run) && !(await sleepThroughQuota(run, 0))) return inspect(store, run.id);
    }
    let run = await ('start' in job ? startRun(job.start, engine) : resumeRun(job.resume, engine));
    for (let waited = ('resume' in job); waits(run); waited = true) {
      if (!(await sleepThroughQuota(run, waited ? SHORTEST_WAIT_MS : 0))) return inspect(store, run.id);
      run = await resumeRun({ store, id: run.id, input: {} }, engine);
    }
    return run;
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
  }
}

function inspect(store: Store, id: string): Run {
  return loadRun(chainFolder(store, id)).run;
}
