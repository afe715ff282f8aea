// The part of `clean` that removes worktrees' folders. Their branches stay.
import { realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import type { Chain } from '../chain/open.ts';
import { type ChainStore, chainFolder, hasEvents, isChainId } from '../chain/store.ts';
import { repositoryOf, TreeBusy, withLock } from '../engine/locks.ts';
import { recordLastEdits } from '../engine/stop.ts';
import { removeIdleWorktree } from '../engine/worktree/remove.ts';
import { lockHolder } from '../processes/lock.ts';
import { type GitLocation, locateRepository } from '../project/git/location.ts';
import type { Repository } from '../project/git/repository.ts';
import { namesIn } from '../project/paths.ts';
import { branchesWith, checkedOutElsewhere, deleteBranch, tipOf } from '../project/worktrees/linked.ts';
import { readLabel, worktreePath, worktreesFolder } from '../project/worktrees/places.ts';
import { branchOf } from '../protocol/worktree.ts';
import { UserError } from '../support/errors.ts';

interface Place {
  id: string;
  path: string;
}

export interface Swept extends Place {
  /** The files that were in no commit, and went into a ref first. */
  saved: string[];
  /** Why it was not removed. */
  obstacle: string | null;
}

type Removing = ReturnType<typeof removeIdleWorktree>;

export interface Pruning {
  before: number;
  dryRun: boolean;
}

/** Takes those of runs whose last event came before `before`, finished or not, and those that have no run. */
export async function sweepWorktrees(store: ChainStore, chains: Chain[], pruning: Pruning): Promise<Swept[]> {
  const due = chains.flatMap((chain) => ifDue(chain, pruning.before));
  const orphaned = orphans(await locateRepository(store.root));
  if (due.length + orphaned.length === 0) return [];
  const { dryRun } = pruning;
  const origin = await repositoryOf(store);
  const swept: Swept[] = [];
  for (const place of due) {
    const folder = chainFolder(store, place.id);
    const removing = withLock(folder, 'clean', async () => {
      if (!dryRun) await recordLastEdits(folder, origin);
      return removeIdleWorktree(origin, place.path, { id: place.id, folder, dryRun });
    });
    swept.push(await outcomeOf(place, removing));
  }
  for (const place of orphaned) swept.push(await outcomeOf(place, removeOrphan(origin, place, dryRun)));
  return swept;
}

function ifDue(chain: Chain, before: number): Place[] {
  if (chain.kind !== 'run') return [];
  const { worktree, status, updatedAt } = chain.run;
  const isDue = worktree?.removed === null && status !== 'running' && Date.parse(updatedAt) <= before;
  return isDue ? [{ id: chain.id, path: worktree.path }] : [];
}

/** Left by a start that was killed, or by the deletion of a chain. */
function orphans(origin: GitLocation): Place[] {
  return namesIn(worktreesFolder(origin))
    .filter(isChainId)
    .flatMap((id) => {
      const written = worktreePath(origin, id);
      const chain = readLabel(written)?.chain;
      if (chain === undefined || lockHolder(chain) !== undefined || hasEvents(chain)) return [];
      return [{ id, path: join(realpathSync.native(dirname(written)), basename(written)) }];
    });
}

async function removeOrphan(origin: Repository, { id, path }: Place, dryRun: boolean): Removing {
  const removal = await removeIdleWorktree(origin, path, { id, folder: null, dryRun });
  const branch = branchOf(id);
  const tip = dryRun || removal.obstacle ? null : await tipOf(origin, branch);
  if (tip === null || (await checkedOutElsewhere(origin, branch, path))) return removal;
  if ((await branchesWith(origin, tip)).length > 0) await deleteBranch(origin, branch, tip);
  return removal;
}

async function outcomeOf({ id, path }: Place, removing: Removing): Promise<Swept> {
  try {
    const { paths, obstacle } = await removing;
    return { id, path, saved: obstacle ? [] : paths, obstacle };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    return { id, path, saved: [], obstacle: error instanceof TreeBusy ? 'its run is at work' : error.message };
  }
}
