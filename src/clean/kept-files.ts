// Frees the copies of ignored files.
import { existsSync, rmSync, statSync } from 'node:fs';
import type { Chain } from '../chain/open.ts';
import { asLosses, lostSoFar } from '../engine/kept/review.ts';
import { TreeBusy, withLock } from '../engine/locks.ts';
import { entryAt } from '../project/git/paths.ts';
import type { Repository } from '../project/git/repository.ts';
import { dropInventory } from '../project/kept/inventory.ts';
import { keptFolder, keptPlace, runsWithKeptFiles } from '../project/kept/places.ts';
import { stillLost } from '../project/kept/restore.ts';
import { earlierFolder, endTurn, openTurns } from '../project/kept/turns.ts';
import type { Loss } from '../protocol/kept.ts';
import { orNull } from '../support/errors.ts';
import { sizeOf } from '../support/folders.ts';
import type { Pruning } from './old-worktrees.ts';

export interface KeptCleaning {
  freed: number;
  /** The runs whose copies stay, for the sake of these. */
  onlyCopies: { id: string; losses: Loss[] }[];
}

/** `spared` are the runs that `clean` leaves alone. While a run is at work in the tree, all stays. */
export async function cleanKept(
  repository: Repository,
  { chains, spared }: { chains: readonly Chain[]; spared: readonly string[] },
  { before, dryRun }: Pruning,
): Promise<KeptCleaning> {
  const cleaning: KeptCleaning = { freed: 0, onlyCopies: [] };
  const store = keptFolder(repository);
  if (dryRun || !existsSync(store)) return cleaning;
  const free = async (): Promise<void> => {
    const size = sizeOf(store);
    for (const id of runsWithKeptFiles(repository).filter((one) => !spared.includes(one))) {
      const place = keptPlace(repository, id);
      // With its chain gone, a run is as old as its folder here.
      if (!chains.some((chain) => chain.id === id && chain.kind === 'run') && statSync(place.folder).mtimeMs > before)
        continue;
      const lost = await stillLost(repository.treeRoot, await lostSoFar(place));
      endTurn(place);
      // What a server writes, or the tests write each time, goes on in the file that is there.
      const missed = lost.filter(
        ({ before: { hash }, after, by, moved }) =>
          hash && (after === null || by === 'agent' || (by === 'checks' && !moved)),
      );
      const held = missed.filter(({ path, turn }) => entryAt(earlierFolder(place, turn), path));
      if (held.length > 0) cleaning.onlyCopies.push({ id, losses: asLosses(place, held) });
      else rmSync(place.folder, { recursive: true, force: true });
    }
    dropInventory(store, openTurns(repository));
    cleaning.freed = Math.max(0, size - sizeOf(store));
  };
  await orNull(withLock(repository.stateFolder, 'clean', free), (error) => error instanceof TreeBusy);
  return cleaning;
}
