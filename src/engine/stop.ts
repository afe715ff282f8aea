import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STOP_FILE } from '../chain/layout.ts';
import type { Run } from '../chain/run.ts';
import { appendEvent, type ChainStore, chainFolder, hasNotBegun, inspectRun, loadRun } from '../chain/store.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { describeProcess } from '../processes/heartbeat.ts';
import { isAlive, isElsewhere, killProcess } from '../processes/identity.ts';
import type { Repository } from '../project/git/repository.ts';
import { installedRunners } from '../runners/installed.ts';
import { StoppedEarly, succeeds, UserError } from '../support/errors.ts';
import { hint } from '../support/text.ts';
import { withRunContext } from './context.ts';
import type { RunContext } from './engine.ts';
import { TreeBusy, watchWorkingTree, withRun } from './locks.ts';
import { continueRun } from './resume.ts';
import { inWorktree, isIntact } from './worktree/place.ts';

/** How long the run's own process gets to end it cleanly. */
const PATIENCE_MS = 3000;
/** A run hears nothing while git checks its worktree out, and removes that again before it lets go. */
const SET_UP_PATIENCE_MS = 60_000;
const POLL_MS = 50;
const HALT = { type: 'run_halted', status: 'stopped', reason: STOPPED } as const;

/**
 * Ends a run that is starting, running, interrupted or paused, and returns its state. Any other is returned as it is.
 * Throws `StoppedEarly` for one that so never began.
 */
export async function stopRun(store: ChainStore, id: string): Promise<Run> {
  const folder = chainFolder(store, id);
  const holder = await watchWorkingTree(store, id);
  // By the lock, since a run that is starting or resuming holds it before its journal says so.
  const hasLetGo = (): boolean => holder() !== id;
  await askToStop(folder, () => hasLetGo() || !hasNotBegun(folder), SET_UP_PATIENCE_MS);
  if (!hasNotBegun(folder)) await askToStop(folder, hasLetGo, PATIENCE_MS);
  const asked = hasNotBegun(folder) ? undefined : inspectRun(folder).run;
  if (asked === undefined && hasLetGo())
    throw new StoppedEarly(`Run ${id} was stopped before it began. Nothing was spent or left.`);
  if (asked?.status === 'running' && isElsewhere(asked.process) && !isAlive(asked.process)) {
    throw new UserError(`Run ${id} was asked to stop, and has not yet. It is ${describeProcess(asked.process)}.`);
  }
  if (asked?.status === 'running') {
    killProcess(asked.process);
    await until(() => !isAlive(asked.process), PATIENCE_MS);
  } else if (asked === undefined || (!hasLetGo() && asked.status !== 'stopped')) {
    throw new UserError(
      `Run ${id} was asked to stop, and no agent of it is at work. See \`${hint('status')}\` in a moment.`,
    );
  }

  const { run } = inspectRun(folder);
  if (run.status !== 'paused' && run.status !== 'interrupted') return run;
  try {
    return await withRun(store, id, async (repository) =>
      stopIfPaused(folder, await recordLastEdits(folder, repository)),
    );
  } catch (error) {
    // A pause needs no look at the tree, and while another run holds that, nothing can resume this one.
    if (error instanceof TreeBusy && error.run !== id && run.status === 'paused') return stopIfPaused(folder, run);
    throw error;
  }
}

async function askToStop(folder: string, isDone: () => boolean, limitMs: number): Promise<void> {
  const file = join(folder, STOP_FILE);
  await until(() => {
    if (isDone()) return true;
    // Again and again, because a process that is just starting clears the file as an old one.
    // On a full disk it cannot be asked, and is killed when the time is up.
    succeeds(() => writeFileSync(file, ''));
    return false;
  }, limitMs);
  rmSync(file, { force: true });
}

function stopIfPaused(folder: string, run: Run): Run {
  return run.status === 'paused' ? appendEvent(folder, HALT) : run;
}

/** A run that was cut off has yet to look at what its agent last did. This does, and stops it. The caller holds the lock. */
export async function recordLastEdits(folder: string, origin: Repository): Promise<Run> {
  const { run } = loadRun(folder);
  const cutOff = run.status === 'running' || run.stages.at(-1)?.progress.is === 'working';
  if (!cutOff && !run.unobserved?.length) return run;
  const place = run.worktree && { origin, path: run.worktree.path, folder, plan: run.plan };
  if (place && !(await isIntact(place))) {
    // With the folder gone there is nothing to look at.
    return run.status === 'running' ? appendEvent(folder, HALT) : run;
  }
  const signal = AbortSignal.abort();
  const observe = (context: RunContext): Promise<Run> =>
    continueRun(context, {}, { runners: installedRunners(context.repository.root), signal, onEvent: () => {} });
  return place
    ? inWorktree(place, signal, observe)
    : withRunContext({ folder, repository: origin, plan: run.plan, signal }, observe);
}

async function until(condition: () => boolean, limitMs: number): Promise<void> {
  for (const end = Date.now() + limitMs; !condition() && Date.now() < end; ) await sleep(POLL_MS);
}
