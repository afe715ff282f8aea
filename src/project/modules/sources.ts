import { posix } from 'node:path';
import { foldersAbove } from '../tree-paths.ts';
import { type Module, readModule } from './module.ts';

/** The files of one tree. All paths are from git's root. */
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

/** Nearest first, and last the root. */
export function foldersAround(path: string): string[] {
  return [...foldersAbove(path).toReversed(), '.'];
}

/** Without any of its endings. */
export function stemOf(path: string): string {
  return path.replace(/(?<=[^/])\.[^/]*$/, '');
}
