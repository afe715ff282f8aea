import { mkdtempSync } from 'node:fs';
import { basename, join, resolve, sep } from 'node:path';
import { linkOuterModules } from '../../evidence/runs/ignored-files.ts';
import type { Repository } from '../../workspace/git/repository.ts';
import { discard, withArea } from '../../workspace/worktrees/area.ts';
import { plant } from '../../workspace/worktrees/plant.ts';
import { Pool } from '../../workspace/worktrees/pool.ts';
import { withRelocatedVariables } from '../../workspace/worktrees/relocation.ts';
import { makeSeed } from './seed.ts';

export interface ScratchWorktrees {
  /** Gives `use` the project's root in a new worktree, and removes that afterwards. */
  lend<T>(use: (root: string) => Promise<T>): Promise<T>;
}

/** Every worktree starts from the tree as it is now, less the absolute paths in `withheld`. */
export function withScratchWorktrees<T>(
  origin: Repository,
  withheld: readonly string[],
  work: (worktrees: ScratchWorktrees) => Promise<T>,
): Promise<T> {
  return withArea(async (area) => {
    const seed = await makeSeed(origin, join(area, 'seed'), withheld);
    const pool = new Pool(join(area, 'pool'));
    const installed = seed.installed.map((path) => join(seed.folder, path) + sep);
    const isPackage = (file: string): boolean => installed.some((folder) => file.startsWith(folder));
    return work({
      async lend(use) {
        const parent = mkdtempSync(join(area, 'w-'));
        const move = { from: origin.treeRoot, to: join(parent, basename(origin.treeRoot) || 'project') };
        try {
          await plant({ source: seed.folder, standsFor: move.from, target: move.to }, { move, pool, isPackage });
          await linkOuterModules(origin, parent);
          return await withRelocatedVariables(move, () => use(resolve(move.to, origin.prefix)));
        } finally {
          await discard(parent);
        }
      },
    });
  });
}
