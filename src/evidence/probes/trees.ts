// The change as the probes of what is delivered see it: from git's root, since a manifest may lie above the project.
import { posix } from 'node:path';
import { Repository } from '../../project/git/repository.ts';
import { type ModuleTree, treesAround } from '../../project/modules/sources.ts';
import { toProjectPath } from '../../project/tree-paths.ts';
import type { TreeId } from '../../protocol/tree.ts';
import type { Past } from '../past/history.ts';
import type { ReadText } from '../sources/edits.ts';
import type { KnownFile } from '../sources/kinds.ts';

export interface Trees {
  /** Today's tree less the agents' work, so that what the user did meanwhile is in both. */
  before: ModuleTree;
  after: ModuleTree;
  changed: KnownFile[];
  /** To git's root from the project's, and back. */
  inTree: (path: string) => string;
  shown: (path: string) => string;
  /** A file's path at the base. */
  formerly: (path: string) => string;
  /** Git's root. */
  top: string;
}

/** Code that is kept to be read, copied or tested on, and need not work where it lies. */
export const SPECIMEN =
  /(^|\/)_*(node_modules|vendor|third[_-]party|docs?|examples?|samples?|demos?|templates?|[\w-]*fixtures?|test[_-]?(data|cases)|snapshots?|playgrounds?)_*\/|(^|\/)tests?\/(.*\/)?(data|cases|resources|inputs?)\//i;

export async function readTrees(repository: Repository, tree: TreeId, base: Past, read: ReadText): Promise<Trees> {
  const { prefix, treeRoot: top } = repository;
  const inTree = (path: string): string => (prefix === '' ? path : posix.join(prefix, path));
  const changed = base.files.map((file) => ({ ...file, path: inTree(file.path) }));
  const change = { from: base.measurement.tree, to: tree, changes: base.files };
  const shown = (path: string): string => toProjectPath(prefix, path);
  const renamed = new Map([...base.edits.renames].map(([from, to]) => [inTree(to), inTree(from)]));
  const formerly = (path: string): string => renamed.get(path) ?? path;
  return { ...(await treesAround(repository, change, read, { fromTop: true })), changed, inTree, shown, formerly, top };
}
