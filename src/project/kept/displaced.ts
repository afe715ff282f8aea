// How the disk differs from an inventory.
import { isDirectory, isLink, isSameKept, type KeptChange, type KeptVersion } from '../../protocol/kept.ts';
import { pauses } from '../../support/pauses.ts';
import { changedAt, entryAt, isCovered } from '../git/paths.ts';
import { beginsWith, isDatabase, versionOf } from './contents.ts';
import { type Inventory, isAsKept, type KeptEntry } from './inventory.ts';
import { type Surveyed } from './survey.ts';

/** A new file is read only so as to know it again as the run's own. A larger one is taken for the user's. */
const LARGEST_NEW_BYTES = 100e6;

/** A change, before it is known whose. */
export interface Displaced extends Pick<KeptChange, 'path' | 'after'> {
  before: KeptEntry | null;
  /** In epoch milliseconds. For a file that is gone, when its folder last changed. */
  changedAt: number;
  /** Set where it changed as a running program changes its files. */
  manner?: 'appended' | 'database';
}

/** `found` is a new survey. What that lacks is looked for all the same, since it may only have ceased to be ignored. */
export async function displacedSince(
  treeRoot: string,
  earlier: Inventory,
  found: readonly Surveyed[],
): Promise<Displaced[]> {
  const displaced: Displaced[] = [];
  const fresh = new Map(found.map((entry) => [entry.path, entry]));
  // What is now reached through a link is not where it was.
  const lostFolders = new Set<string>();
  const pause = pauses();
  for (const before of earlier.entries) {
    const { path } = before;
    if (pause.isDue()) await pause.take();
    const now = fresh.get(path) ?? (isCovered(path, lostFolders) ? undefined : entryAt(treeRoot, path));
    fresh.delete(path);
    if (now && isAsKept(before, now, earlier.takenAt)) continue;
    if (isDirectory(before) && !(now && isDirectory(now))) lostFolders.add(`${path}/`);
    const after = now ? await versionOf(treeRoot, { path, mode: now.mode, size: now.size }) : null;
    if (isSameKept(before, after) && (before.hash !== null || before.mtimeMs === now?.mtimeMs)) continue;
    const isRewritten = after?.hash && before.hash && before.hash !== after.hash && !isLink(before) && !isLink(after);
    const manner = isRewritten ? await mannerOf(treeRoot, before) : undefined;
    displaced.push({ path, before, after, changedAt: changedAt(treeRoot, path), manner });
  }
  for (const entry of fresh.values()) {
    if (pause.isDue()) await pause.take();
    const after = entry.size > LARGEST_NEW_BYTES ? { mode: entry.mode, hash: null } : await versionOf(treeRoot, entry);
    displaced.push({ path: entry.path, before: null, after, changedAt: entry.ctimeMs });
  }
  return displaced;
}

export async function versionAt(treeRoot: string, path: string): Promise<KeptVersion | null> {
  const stats = entryAt(treeRoot, path);
  return stats ? versionOf(treeRoot, { path, mode: stats.mode, size: stats.size }) : null;
}

async function mannerOf(treeRoot: string, before: KeptEntry): Promise<Displaced['manner']> {
  if (isDatabase(treeRoot, before.path)) return 'database';
  return (await beginsWith(treeRoot, before)) ? 'appended' : undefined;
}
