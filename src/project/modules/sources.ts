import { posix } from 'node:path';
import type { FileChange, FileVersion, TreeId } from '../../protocol/tree.ts';
import type { Repository } from '../git/repository.ts';
import { foldersAbove } from '../tree-paths.ts';
import { type Module, readModule } from './module.ts';

/** The files of one tree. All paths are from one folder: git's root, or the project's. */
export class ModuleTree {
  private readonly modules = new Map<string, Promise<Module>>();
  private stems: Set<string> | undefined;

  constructor(
    readonly paths: ReadonlySet<string>,
    /** Empty where there is no such file. */
    readonly read: (path: string) => Promise<string>,
    /** The files that have one of these words. */
    readonly mentioning: (words: string[]) => Promise<string[]>,
  ) {}

  module(path: string): Promise<Module> {
    const module = this.modules.get(path) ?? this.read(path).then((text) => readModule(path, text));
    this.modules.set(path, module);
    return module;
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
  const { prefix } = repository;
  const placed = (path: string): string => (fromTop && prefix !== '' ? posix.join(prefix, path) : path);
  const listed = await repository.list(to);
  const now =
    fromTop && prefix !== '' ? new Map([...listed].map(([path, version]) => [placed(path), version])) : listed;
  const treeOf = (id: TreeId, undone: readonly FileChange[]): ModuleTree => {
    const earlier = new Map(undone.map(({ path, before }) => [placed(path), before]));
    const paths = new Set(now.keys());
    for (const [path, version] of earlier) paths[version ? 'add' : 'delete'](path);
    return new ModuleTree(
      paths,
      async (path) => (await read((earlier.has(path) ? earlier : now).get(path) ?? null)).replace(/^\uFEFF/, ''),
      async (words) => (await repository.mentioning(id, words, [''], fromTop ? '' : prefix)).map(placed),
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
