import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STOP_FILE } from '../chain/layout.ts';
import { isFinished } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { appendEvent, chainFolder, inspectRun, loadRun, type Store } from '../chain/store.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { installedRunners } from '../runners/installed.ts';
import type { Repository } from '../workspace/git/repository.ts';
import { isAlive, killProcess } from '../workspace/processes/identity.ts';
import { continueRun } from './resume.ts';
import { withWorkingTree } from './working-tree.ts';

/** How long the run's own process gets to end it cleanly. */
const PATIENCE_MS = 3500;
const POLL_MS = 50;

/** Ends a run that is running, interrupted or paused, and returns its state. Any other is returned as it is. */
export async function stopRun(store: Store, id: string): Promise<Run> {
  const folder = chainFolder(store, id);
  const current = (): Run => inspectRun(folder).run;
  const { status, process } = current();
  if (status === 'running') {
    try {
      writeFileSync(join(folder, STOP_FILE), '');
      await until(() => current().status !== 'running', PATIENCE_MS);
    } finally {
      if (current().status === 'running') killProcess(process);
    }
    // It holds the lock until it exits, and the user's next command may need that.
    await until(() => !isAlive(process), 1000);
  }
  const run = current();
  if (isFinished(run.status) || run.status === 'stopped' || run.status === 'failed') return run;
  return withWorkingTree(store, id, async (repository) => {
    const settled = await recordLastEdits(folder, repository);
    return settled.status === 'paused'
      ? appendEvent(folder, { type: 'run_halted', status: 'stopped', reason: STOPPED })
      : settled;
  });
}

/** A run that was cut off has yet to look at what its agent last did. This does, and stops it. The caller holds the lock. */
export async function recordLastEdits(folder: string, repository: Repository): Promise<Run> {
  const { run } = loadRun(folder);
  if (run.status !== 'running' && !run.unobserved?.length) return run;
  const options = { runners: installedRunners(repository.root), signal: AbortSignal.abort(), onEvent: (): void => {} };
  return continueRun({ folder, repository, input: {} }, options);
}

async function until(condition: () => boolean, limitMs: number): Promise<void> {
  for (const end = Date.now() + limitMs; !condition() && Date.now() < end; ) await sleep(POLL_MS);
}
