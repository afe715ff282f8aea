// What a git tree leaves out: permissions, and folders with nothing in them.
import { chmodSync, mkdirSync, type Stats } from 'node:fs';
import type { ModeChange, TreeId } from '../../protocol/tree.ts';
import { orUndefined } from '../../support/errors.ts';
import { isBehindLink, OWN_FOLDER } from './left-out.ts';
import { diskPath, entryAt, namesAt, toProjectPath, toTreePath } from './paths.ts';
import type { Repository } from './repository.ts';
import { unseenAt } from './unseen.ts';

/**
 * The permissions of each file and folder that would not come back as it is if it were made anew, which is all that are
 * empty folders or do not follow the umask. By path from the project's root. Folders end in "/".
 */
export type Modes = Map<string, number>;

const UMASK = process.umask();
const BITS = 0o7777;

function usualFor({ mode }: Stats, isFolder: boolean): number {
  return (isFolder || mode & 0o100 ? 0o777 : 0o666) & ~UMASK;
}

function unusual(stats: Stats, isEmptyFolder: boolean): number | null {
  const mode = stats.mode & BITS;
  return isEmptyFolder || mode !== usualFor(stats, stats.isDirectory()) ? mode : null;
}

/** Passes over what the snapshot `tree` did. */
export function readModes(repository: Repository, tree: TreeId): Modes {
  const { treeRoot, prefix } = repository;
  const unseen = unseenAt(repository, tree);
  const modes: Modes = new Map();
  const note = (path: string, mode: number | null): void => {
    if (mode !== null) modes.set(toProjectPath(prefix, path), mode);
  };
  const walk = (folder: string, names: string[]): void => {
    for (const name of names) {
      const path = folder + name;
      if (name === '.git' || name === OWN_FOLDER || unseen.has(path) || unseen.has(`${path}/`)) continue;
      const stats = orUndefined(() => entryAt(treeRoot, path));
      if (stats?.isFile()) note(path, unusual(stats, false));
      if (!stats?.isDirectory()) continue;
      const inside = namesAt(treeRoot, path);
      if (`${path}/` !== prefix) note(`${path}/`, unusual(stats, inside.length === 0));
      walk(`${path}/`, inside);
    }
  };
  walk('', namesAt(treeRoot, ''));
  return modes;
}

/** What `readModes` would now have for one path. */
export function modeAt({ treeRoot, prefix }: Repository, path: string): number | null {
  const file = toTreePath(prefix, path.replace(/\/$/, ''));
  const stats = entryAt(treeRoot, file);
  if (!path.endsWith('/')) return stats?.isFile() ? unusual(stats, false) : null;
  return stats?.isDirectory() ? unusual(stats, namesAt(treeRoot, file).length === 0) : null;
}

export function modeChanges(from: Modes, to: Modes): ModeChange[] {
  return [...new Set([...from.keys(), ...to.keys()])]
    .map((path) => ({ path, before: from.get(path) ?? null, after: to.get(path) ?? null }))
    .filter(({ before, after }) => before !== after);
}

/** Whether a file or folder is still to be made, or given other permissions, to be as `after` says. */
export function differs({ treeRoot, prefix }: Repository, { path, after }: ModeChange): boolean {
  const stats = entryAt(treeRoot, toTreePath(prefix, path.replace(/\/$/, '')));
  if (stats === undefined) return after !== null && path.endsWith('/');
  return after === null || (stats.mode & BITS) !== after;
}

/** Makes a folder that is missing. Goes through no link, and leaves alone what is of another kind by now. */
export function setMode({ treeRoot, prefix }: Repository, path: string, mode: number | null): void {
  const isFolder = path.endsWith('/');
  const file = toTreePath(prefix, path.replace(/\/$/, ''));
  if (isBehindLink(treeRoot, file)) return;
  if (isFolder && mode !== null) orUndefined(() => mkdirSync(diskPath(treeRoot, file), { recursive: true }));
  const stats = entryAt(treeRoot, file);
  if (!(isFolder ? stats?.isDirectory() : stats?.isFile()) || stats === undefined) return;
  const wanted = mode ?? usualFor(stats, isFolder);
  if ((stats.mode & BITS) !== wanted) chmodSync(diskPath(treeRoot, file), wanted);
}
