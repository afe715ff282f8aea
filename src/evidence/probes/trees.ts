// The change as the probes of what is delivered see it: from git's root, since a manifest may lie above the project.
import { posix } from 'node:path';
import { ModuleTree } from '../../project/modules/sources.ts';
import { toProjectPath } from '../../project/tree-paths.ts';
import type { FileVersion, TreeId } from '../../protocol/tree.ts';
import { surplus } from '../../support/collections.ts';
import type { Past } from '../past/history.ts';
import type { KnownFile } from '../sources/kinds.ts';
import type { ProbeContext } from './probe.ts';

export interface Trees {
  /** Today's tree less the agents' work, so that what the user did meanwhile is in both. */
  before: ModuleTree;
  after: ModuleTree;
  changed: KnownFile[];
  /** To git's root from the project's, and back. */
  inTree: (path: string) => string;
  shown: (path: string) => string;
}

/** Code that is kept to be read, copied or tested on, and need not work where it lies. */
export const SPECIMEN =
  /(^|\/)_*(node_modules|vendor|third[_-]party|docs?|examples?|samples?|demos?|templates?|[\w-]*fixtures?|test[_-]?(data|cases)|snapshots?|playgrounds?)_*\/|(^|\/)tests?\/(.*\/)?(data|cases|resources|inputs?)\//i;

const known = new WeakMap<Past, Promise<Trees>>();

export function treesOf(context: ProbeContext, base: Past): Promise<Trees> {
  const trees = known.get(base) ?? readTrees(context, base);
  known.set(base, trees);
  return trees;
}

async function readTrees({ repository, tree, read }: ProbeContext, base: Past): Promise<Trees> {
  const { prefix } = repository;
  const inTree = (path: string): string => (prefix === '' ? path : posix.join(prefix, path));
  const changed = base.files.map((file) => ({ ...file, path: inTree(file.path) }));
  const now = new Map([...(await repository.list(tree))].map(([path, version]) => [inTree(path), version]));
  const earlier = new Map(now);
  for (const { path, before } of changed) {
    if (before === null) earlier.delete(path);
    else earlier.set(path, before);
  }
  const sources = (id: TreeId, files: Map<string, FileVersion>): ModuleTree =>
    new ModuleTree(
      new Set(files.keys()),
      async (path) => (await read(files.get(path) ?? null)).replace(/^\uFEFF/, ''),
      async (words) => (await repository.mentioning(id, words, [''], '')).map(inTree),
    );
  const shown = (path: string): string => toProjectPath(prefix, path);
  return { before: sources(base.measurement.tree, earlier), after: sources(tree, now), changed, inTree, shown };
}

/** The lines of `text` that `earlier` does not have as often, wherever they stand. */
export function linesNewIn(text: string, earlier: string): { line: number; text: string }[] {
  const lines = (whole: string): { line: number; text: string }[] =>
    whole.split('\n').map((one, at) => ({ line: at + 1, text: one.trim() }));
  return surplus(lines(text), lines(earlier), (one) => one.text);
}
