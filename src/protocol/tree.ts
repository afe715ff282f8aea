/** The id of a git tree that holds the whole working tree at one moment. */
export type TreeId = string;

export interface FileVersion {
  /** Git's mode: 100644, 100755, or 120000 for a link. */
  mode: string;
  blob: string;
}

/** Paths are relative to the project's root, with forward slashes. Null is "no such file". */
export interface FileChange {
  path: string;
  before: FileVersion | null;
  after: FileVersion | null;
}

/** `others` are the user, their editor, a watcher: whoever is no part of the run. */
export interface TracedChange extends FileChange {
  by: 'agent' | 'checks' | 'others';
  /** Set where it may just as well be the user's. */
  inDoubt?: true;
}

/** Permissions, which a tree leaves out. A folder ends in "/". Null is for what is absent, or is as it would be made anew. */
export interface ModeChange {
  path: string;
  before: number | null;
  after: number | null;
}

export type ChangeType = 'created' | 'modified' | 'deleted';

export function changeType({ before, after }: FileChange): ChangeType {
  if (before === null) return 'created';
  return after === null ? 'deleted' : 'modified';
}

/** The net effect of changes made one after another: for each path, its first `before` and its last `after`. */
export function netChanges(changes: readonly FileChange[]): FileChange[] {
  const byPath = new Map<string, FileChange>();
  for (const change of changes) {
    const first = byPath.get(change.path) ?? change;
    byPath.set(change.path, { path: change.path, before: first.before, after: change.after });
  }
  return [...byPath.values()]
    .filter(({ before, after }) => before?.blob !== after?.blob || before?.mode !== after?.mode)
    .toSorted((a, b) => (a.path < b.path ? -1 : 1));
}

/** A `helper` is what tests stand on: a fixture, snapshot, mock or set-up file. */
export const FILE_KINDS = ['source', 'test', 'helper', 'config', 'generated', 'lockfile', 'doc'] as const;
export type FileKind = (typeof FILE_KINDS)[number];

/** The last that matches a path decides. */
export type FileRules = { glob: string; kind: FileKind }[];

export function reversed({ path, before, after }: FileChange): FileChange {
  return { path, before: after, after: before };
}
