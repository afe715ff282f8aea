// Removes the worktree of a run that no process is driving.
import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { appendEvent, loadRun } from '../../chain/store.ts';
import { openRepository, type Repository } from '../../project/git/repository.ts';
import { removeWorktree } from '../../project/worktrees/linked.ts';
import { readLabel } from '../../project/worktrees/places.ts';
import { findLeftovers, type Leftovers } from './leftovers.ts';
import { isStanding } from './reopen.ts';
import { retire } from './retire.ts';

interface Removal {
  id: string;
  /** The run's chain, whose lock the caller holds. Null where there is none. */
  folder: string | null;
  dryRun: boolean;
}

/** `paths` were saved in a ref first. With an `obstacle`, nothing was done. */
export async function removeIdleWorktree(
  origin: Repository,
  path: string,
  { id, folder, dryRun }: Removal,
): Promise<Omit<Leftovers, 'byHand'>> {
  const run = folder === null ? undefined : loadRun(folder).run;
  const record = (saved: string[]): void => {
    if (folder !== null && run?.worktree?.removed === null) appendEvent(folder, { type: 'worktree_removed', saved });
  };
  if (!(await isStanding({ origin, path }))) {
    if (existsSync(path) && readLabel(path)?.furnishings !== null)
      return { paths: [], obstacle: 'git no longer knows it, so its edits cannot be told' };
    if (!dryRun) await removeWorktree(origin, path).then(() => record([]));
    return { paths: [], obstacle: null };
  }
  const repository = await openRepository(resolve(path, origin.prefix), { exclude: [] });
  const { paths, obstacle } = await findLeftovers(repository, folder);
  if (obstacle === null && !dryRun) await retire(repository, { id, base: run?.base }, paths).then(() => record(paths));
  return { paths, obstacle };
}
