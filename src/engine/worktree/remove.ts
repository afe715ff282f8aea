// Removes a run's worktree, and loses nothing that is in it.

import { existsSync } from 'node:fs';
import { resolve } from 'node:path';
import { savedRef } from '../../chain/layout.ts';
import { appendEvent, loadRun } from '../../chain/store.ts';
import { gitIn, printedId, unlessGitFails } from '../../project/git/command.ts';
import { openRepository, type Repository } from '../../project/git/repository.ts';
import { commitAt, removeWorktree } from '../../project/worktrees/linked.ts';
import { readLabel } from '../../project/worktrees/places.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { findLeftovers, type Leftovers } from './leftovers.ts';
import { isIntact } from './place.ts';

interface Removal {
  id: string;
  /** The run's chain, whose lock the caller holds. Null where there is none. */
  folder: string | null;
  dryRun: boolean;
}

/** For a run that no process is driving. `paths` were saved in a ref first. With an `obstacle`, nothing was done. */
export async function removeIdleWorktree(
  origin: Repository,
  path: string,
  { id, folder, dryRun }: Removal,
): Promise<Omit<Leftovers, 'byHand'>> {
  const run = folder === null ? undefined : loadRun(folder).run;
  const record = (saved: string[]): void => {
    if (folder !== null && run?.worktree?.removed === null) appendEvent(folder, { type: 'worktree_removed', saved });
  };
  if (!(await isIntact({ origin, path }))) {
    if (existsSync(path) && readLabel(path)?.furnishings !== null)
      return { paths: [], obstacle: 'git no longer knows it, so its edits cannot be told' };
    if (!dryRun) await removeWorktree(origin, path).then(() => record([]));
    return { paths: [], obstacle: null };
  }
  const repository = await openRepository(resolve(path, origin.prefix), { exclude: [] });
  const { paths, obstacle } = await findLeftovers(repository, folder);
  if (obstacle === null && !dryRun)
    await saveAndRemove(repository, { id, base: run?.base }, paths).then(() => record(paths));
  return { paths, obstacle };
}

/** Where the worktree's HEAD was when it was removed. */
export function headRef(id: string): string {
  return `${id}/head`;
}

/** Removes a worktree, once refs hold its HEAD, what is staged in it, and the files at `paths`. */
export async function saveAndRemove(
  repository: Repository,
  { id, base }: { id: string; base?: TreeId },
  paths: readonly string[],
): Promise<void> {
  const { treeRoot } = repository;
  const head = await commitAt(treeRoot, 'HEAD');
  if (head !== null) await repository.keepCommit(headRef(id), head);
  const staged = await stagedTree(treeRoot);
  if (staged !== null) await repository.keepTheirTree(savedRef(id), staged, 'Staged in the worktree');
  if (paths.length > 0) {
    const now = await repository.snapshot(paths);
    const files = await repository.list(now);
    const versions = paths.map((path) => ({ path, version: files.get(path) ?? null }));
    const left = base ? await repository.withFiles(base, versions) : now;
    await repository.keep(savedRef(id), left, 'Left in the worktree');
  }
  await removeWorktree(repository, treeRoot);
}

/** Null where nothing is staged, or where a merge is under way, whose files are on disk and in commits. */
async function stagedTree(top: string): Promise<TreeId | null> {
  const git = gitIn({ cwd: top });
  const staged = await unlessGitFails(printedId(git(['write-tree'])));
  const committed = await unlessGitFails(printedId(git(['rev-parse', 'HEAD^{tree}'])));
  return committed === null || staged === committed ? null : staged;
}
