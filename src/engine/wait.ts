import { setTimeout as sleep } from 'node:timers/promises';
import type { UserInput } from '../chain/events.ts';
import type { Run } from '../chain/run.ts';
import { type ChainStore, chainFolder, inspectRun } from '../chain/store.ts';
import type { EngineOptions } from './engine.ts';
import { TreeBusy } from './locks.ts';
import { resumeRun } from './resume.ts';
import { stopRun } from './stop.ts';

/** Where the service did not say when its quota resets. */
const UNKNOWN_RESET_MS = 15 * 60_000;
/** Keeps a reset time that has passed in vain from becoming a busy loop. */
export const SHORTEST_WAIT_MS = 30_000;
/** The wait is many naps against the wall clock, which goes on while a laptop sleeps. */
const NAP_MS = 500;

interface Waiting {
  store: ChainStore;
  engine: EngineOptions;
  onWait: (run: Run, until: Date) => void;
}

export function lacksQuota(run: Run): boolean {
  return run.status === 'paused' && run.reason?.code === 'quota';
}

/**
 * Resumes a run whenever its quota resets, until it halts for another reason. No lock is held in between, so the
 * user may stop it, resume it, or give the tree to another run, and this follows suit.
 */
export async function waitForQuota(first: Run, input: UserInput, { store, engine, onWait }: Waiting): Promise<Run> {
  const { id } = first;
  let run = first;
  let announced: string | undefined;
  let earliest = 0;
  while (lacksQuota(run) || run.status === 'running') {
    if (engine.signal.aborted) return stopRun(store, id);
    const until = Math.max(resetTime(run), earliest);
    if (lacksQuota(run) && announced !== run.updatedAt && until > Date.now()) {
      announced = run.updatedAt;
      onWait(run, new Date(until));
    }
    const resumed =
      lacksQuota(run) && until <= Date.now() && (await resumeRun({ store, id, input }, engine).catch(unlessBusy));
    if (resumed) earliest = Date.now() + SHORTEST_WAIT_MS;
    else await sleep(NAP_MS);
    run = resumed || inspectRun(chainFolder(store, id)).run;
  }
  return run;
}

export function resetTime({ reason, updatedAt }: Run): number {
  return reason?.resets_at ? Date.parse(reason.resets_at) : Date.parse(updatedAt) + UNKNOWN_RESET_MS;
}

function unlessBusy(error: unknown): undefined {
  if (error instanceof TreeBusy) return undefined;
  throw error;
}
