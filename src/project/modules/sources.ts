import { posix } from 'node:path';
import type { FileChange, FileVersion, TreeId } from '../../protocol/tree.ts';
import { memoized } from '../../support/calls.ts';
import type { Repository } from '../git/repository.ts';
import { foldersAbove, toProjectPath } from '../tree-paths.ts';
import { type Module, readModule } from './module.ts';

/** The files of one tree. All paths are from one folder: git's root, or the project's. */
export class ModuleTree {
  readonly module = memoized(async (path: string): Promise<Module> => readModule(path, await this.read(path)));
  private stems: Set<string> | undefined;

  constructor(
    readonly paths: Iterable<string> & { has(path: string): boolean },
    /** Empty where there is no such file. */
    readonly read: (path: string) => Promise<string>,
    /** The files that have one of these words. */
    readonly mentioning: (words: string[]) => Promise<string[]>,
  ) {}

  filter(isWanted: (path: string) => boolean): string[] {
    const found: string[] = [];
    for (const path of this.paths) if (isWanted(path)) found.push(path);
    return found;
  }

  /** Whether a folder has this path, or a file does with any endings: `a/b` for `a/b.ios.js`. */
  hasStem(stem: string): boolean {
    this.stems ??= new Set([...this.paths].flatMap((path) => [...foldersAbove(path), stemOf(path)]));
    return this.stems.has(stem);
  }

  /** The files with one of these names in the folders around `path`, nearest first. */
  above(path: string, ...names: string[]): string[] {
    return foldersAround(path)
      .flatMap((folder) => names.map((name) => posix.join(folder, name)))
      .filter((file) => this.paths.has(file));
  }

  /** Of those, the ones in the nearest folder that has any. */
  nearest(path: string, ...names: string[]): string[] {
    const all = this.above(path, ...names);
    return all.filter((file) => posix.dirname(file) === posix.dirname(all[0] ?? ''));
  }
}

interface Change {
  /** The trees in which to search for words. */
  from: TreeId;
  to: TreeId;
  changes: readonly FileChange[];
}

/** The tree `to`, and the same less the changes. Paths are from the project's root, or with `fromTop` from git's. */
export async function treesAround(
  repository: Repository,
  { from, to, changes }: Change,
  read: (version: FileVersion | null) => Promise<string>,
  { fromTop = false } = {},
): Promise<{ before: ModuleTree; after: ModuleTree }> {
  const prefix = fromTop ? repository.prefix : '';
  const placed = (path: string): string => (prefix === '' ? path : posix.join(prefix, path));
  const listed = await repository.list(to);
  // A view of the listing, since a set of a large tree's paths would take many megabytes.
  const treeOf = (id: TreeId, undone: readonly FileChange[]): ModuleTree => {
    const earlier = new Map(undone.map(({ path, before }) => [path, before]));
    const versionOf = (path: string): FileVersion | null => {
      const own = toProjectPath(prefix, path);
      return placed(own) === path ? ((earlier.has(own) ? earlier : listed).get(own) ?? null) : null;
    };
    function* each(): Generator<string> {
      for (const path of listed.keys()) if (earlier.get(path) !== null) yield placed(path);
      for (const [path, version] of earlier) if (version && !listed.has(path)) yield placed(path);
    }
    return new ModuleTree(
      { has: (path) => versionOf(path) !== null, [Symbol.iterator]: each },
      async (path) => (await read(versionOf(path))).replace(/^\uFEFF/, ''),
      async (words) => (await repository.mentioning(id, words, [''], fromTop ? '' : repository.prefix)).map(placed),
    );
  };
  return { before: treeOf(from, changes), after: treeOf(to, []) };
}

/** Nearest first, and last the root. */
export function foldersAround(path: string): string[] {
  return [...foldersAbove(path).toReversed(), '.'];
}

/** Without any of its endings. */
export function stemOf(path: string): string {
  return path.replace(/(?<=[^/])\.[^/]*$/, '');
}
