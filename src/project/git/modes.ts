// What a git tree leaves out: permissions, and folders with nothing in them.
import { chmodSync, mkdirSync, type Stats } from 'node:fs';
import type { ModeChange } from '../../protocol/tree.ts';
import { orUndefined } from '../../support/errors.ts';
import { pauses } from '../../support/pauses.ts';
import { isBehindLink, OWN_FOLDER } from './left-out.ts';
import { diskPath, entryAt, namesAt, toProjectPath, toTreePath } from './paths.ts';
import type { Repository } from './repository.ts';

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

/** Passes over what a snapshot left `unseen`. */
export async function readModes(
  { treeRoot, prefix }: Repository,
  unseen: ReadonlySet<string>,
  signal?: AbortSignal,
): Promise<Modes> {
  const modes: Modes = new Map();
  const pause = pauses(signal);
  const due = namesAt(treeRoot, '');
  for (let path = due.pop(); path !== undefined; path = due.pop()) {
    if (pause.isDue()) await pause.take();
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (name === '.git' || name === OWN_FOLDER || unseen.has(path) || unseen.has(`${path}/`)) continue;
    const stats = orUndefined(() => entryAt(treeRoot, path));
    const inside = stats?.isDirectory() ? namesAt(treeRoot, path) : undefined;
    const mode = stats && (inside || stats.isFile()) ? unusual(stats, inside?.length === 0) : null;
    if (mode !== null && `${path}/` !== prefix) modes.set(toProjectPath(prefix, inside ? `${path}/` : path), mode);
    for (const inner of inside ?? []) due.push(`${path}/${inner}`);
  }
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
