import {
  constants,
  copyFileSync,
  linkSync,
  mkdirSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  readlinkSync,
  rmSync,
  type Stats,
  statSync,
  symlinkSync,
  writeFileSync,
} from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve, sep } from 'node:path';
import { fromRoot } from '../../config/paths.ts';
import { linkOuterModules } from '../../evidence/runs/ignored-files.ts';
import type { Repository } from '../git/repository.ts';
import { discard, withArea } from './area.ts';
import { mayNameTheTree, namesFolder, relocate, withRelocatedVariables } from './relocation.ts';
import { makeSeed, type Seed } from './seed.ts';

const LARGEST_LAUNCHER_BYTES = 256 * 1024;

export interface ScratchWorktrees {
  /** Gives `use` the project's root in a new worktree, and removes that afterwards. One at a time. */
  lend<T>(use: (root: string) => Promise<T>): Promise<T>;
}

/** Every worktree starts from the tree as it is now, less the absolute paths in `withheld`. */
export function withScratchWorktrees<T>(
  origin: Repository,
  withheld: readonly string[],
  work: (worktrees: ScratchWorktrees) => Promise<T>,
): Promise<T> {
  return withArea(async (area) => {
    const planter = new Planter(await makeSeed(origin, join(area, 'seed'), withheld));
    return work({
      async lend(use) {
        const parent = mkdtempSync(join(area, 'w-'));
        const top = join(parent, basename(origin.treeRoot) || 'project');
        try {
          planter.plant(top);
          await linkOuterModules(origin, parent);
          return await withRelocatedVariables(origin.treeRoot, top, () => use(resolve(top, origin.prefix)));
        } finally {
          await discard(parent);
        }
      },
    });
  });
}

/**
 * Makes worktrees from the seed. Installed packages are hard links to the seed's files and never to the user's, so
 * that not even an install script that writes in place can reach those.
 */
class Planter {
  /** How each shared file looked when it was first lent. */
  private readonly stamps = new Map<string, string>();

  constructor(private readonly seed: Seed) {}

  plant(top: string, folder = ''): void {
    mkdirSync(join(top, folder));
    const isInstalled = this.seed.installed.some((path) => `${folder}${sep}`.startsWith(path + sep));
    for (const entry of readdirSync(join(this.seed.folder, folder), { withFileTypes: true })) {
      const path = join(folder, entry.name);
      if (entry.isDirectory()) this.plant(top, path);
      else if (entry.isSymbolicLink()) symlinkSync(this.linkTarget(path, top), join(top, path), 'junction');
      else if (isInstalled) this.share(path, top);
      else copyFileSync(join(this.seed.folder, path), join(top, path), constants.COPYFILE_FICLONE);
    }
  }

  /** A link into the project, such as a workspace's, leads into the worktree. Any other leads where it did. */
  private linkTarget(path: string, top: string): string {
    const { treeRoot } = this.seed.origin;
    const written = readlinkSync(join(this.seed.folder, path));
    const target = resolve(treeRoot, dirname(path), written);
    const inside = fromRoot(treeRoot, target);
    if (inside === undefined) return target;
    return isAbsolute(written) ? join(top, inside) : written;
  }

  private share(path: string, top: string): void {
    const { treeRoot } = this.seed.origin;
    const [from, to] = [join(this.seed.folder, path), join(top, path)];
    const { size, mode } = this.pristine(path);
    const text = mayNameTheTree(path) && size <= LARGEST_LAUNCHER_BYTES ? readFileSync(from, 'utf8') : '';
    if (text !== '' && !text.includes('\0') && namesFolder(text, treeRoot)) {
      writeFileSync(to, relocate(text, treeRoot, top), { mode });
      return;
    }
    try {
      linkSync(from, to);
    } catch {
      copyFileSync(from, to);
    }
  }

  /** Takes the user's file again where an earlier worktree wrote through its link. */
  private pristine(path: string): Stats {
    const file = join(this.seed.folder, path);
    const stampOf = ({ size, mtimeMs }: Stats): string => `${size} ${mtimeMs}`;
    let stats = statSync(file);
    if (this.stamps.has(path) && this.stamps.get(path) !== stampOf(stats)) {
      rmSync(file);
      copyFileSync(join(this.seed.origin.treeRoot, path), file);
      stats = statSync(file);
    }
    this.stamps.set(path, stampOf(stats));
    return stats;
  }
}
