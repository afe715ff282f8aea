// The change as the probes of what is delivered see it: from git's root, since a manifest may lie above the project.
import { posix } from 'node:path';
import { type ModuleTree, treesAround } from '../../project/modules/sources.ts';
import { toProjectPath } from '../../project/tree-paths.ts';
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
  const change = { from: base.measurement.tree, to: tree, changes: base.files };
  const shown = (path: string): string => toProjectPath(prefix, path);
  return { ...(await treesAround(repository, change, read, { fromTop: true })), changed, inTree, shown };
}

/** The lines of `text` that `earlier` does not have as often, wherever they stand. */
export function linesNewIn(text: string, earlier: string): { line: number; text: string }[] {
  const lines = (whole: string): { line: number; text: string }[] =>
    whole.split('\n').map((one, at) => ({ line: at + 1, text: one.trim() }));
  return surplus(lines(text), lines(earlier), (one) => one.text);
}
