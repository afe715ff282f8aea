import { existsSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import { STOP_FILE } from '../chain/layout.ts';
import type { Reason } from '../chain/run.ts';
import type { Repository } from '../project/git/repository.ts';
import type { Plan } from '../protocol/plan.ts';
import type { RunContext } from './engine.ts';
import { Keeper } from './kept/keeper.ts';
import { RunMeasurer } from './run-measurer.ts';

const POLL_MS = 250;

/** Why a run's signal was aborted, where that was no stop. */
export class Pause extends Error {
  constructor(readonly reason: Reason) {
    super(reason.message);
  }
}

interface RunSetting extends Pick<RunContext, 'folder' | 'repository' | 'signal'> {
  plan: Plan;
  /** For a run in a worktree: the user's project. */
  origin?: Repository;
}

/** Does `work` while listening for a stop. No check outlives it. The caller holds the tree's lock. */
export async function withRunContext<T>(
  { folder, repository, plan, origin, signal: interrupt }: RunSetting,
  work: (context: RunContext) => Promise<T>,
): Promise<T> {
  const stop = new AbortController();
  const signal = AbortSignal.any([interrupt, stop.signal]);
  const keeper = new Keeper(repository, { plan, folder, origin, signal });
  const measurer = new RunMeasurer(repository, { plan, folder, signal });
  // A file, where a signal could reach a process that had taken over the id, and does not exist on Windows.
  const stopFile = join(folder, STOP_FILE);
  rmSync(stopFile, { force: true });
  const poll = setInterval(() => {
    if (existsSync(stopFile)) stop.abort();
  }, POLL_MS);
  try {
    return await work({
      folder,
      repository,
      measurer,
      keeper,
      signal,
      pause: (reason) => stop.abort(new Pause(reason)),
    });
  } finally {
    clearInterval(poll);
    await measurer.close();
    await keeper.close();
    rmSync(stopFile, { force: true });
  }
}
