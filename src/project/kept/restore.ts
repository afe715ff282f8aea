// Puts back what a run destroyed. Nothing is merged, and nothing here can hold an undo up: a file is as the run left it
// and comes back, or it is left.
import * as fs from 'node:fs';
import { join } from 'node:path';
import { isDirectory, isSameKept, type LostFile } from '../../protocol/kept.ts';
import { succeeds } from '../../support/errors.ts';
import { diskPath, entryAt, foldersAbove, putInPlace } from '../git/paths.ts';
import { versionAt } from './displaced.ts';
import type { KeptPlace } from './places.ts';
import { earlierFolder } from './turns.ts';

type Choice = (file: LostFile) => boolean;

export interface Recovered {
  restored: LostFile[];
  left: LostFile[];
}

/** Those that are not back as they were, each with what is there now. */
export async function stillLost(
  treeRoot: string,
  lost: readonly LostFile[],
): Promise<(LostFile & { moved: boolean })[]> {
  const still = [];
  for (const file of lost) {
    const isInPlace = foldersAbove(file.path).every((folder) => entryAt(treeRoot, folder)?.isDirectory());
    const now = isInPlace ? await versionAt(treeRoot, file.path) : null;
    if (!isSameKept(now, file.before)) still.push({ ...file, moved: !isSameKept(now, file.after) });
  }
  return still;
}

/** Touches nothing. `isForced` is for those that are to come back whoever has changed them. */
export async function planRestoration(
  place: KeptPlace,
  lost: readonly LostFile[],
  isForced: Choice,
): Promise<Recovered> {
  const { treeRoot } = place.repository;
  const still = await stillLost(treeRoot, lost);
  const byPath = new Map(still.map((file) => [file.path, file]));
  const isSafe = (file: (typeof still)[number]): boolean => {
    const { path, before, after, by, turn, moved } = file;
    if ((by === 'unknown' || moved) && !isForced(file)) return false;
    if (isDirectory(before)) return true;
    // A database's log would be replayed into the wrong file.
    const hasLog = entryAt(treeRoot, `${path}-wal`) && !byPath.has(`${path}-wal`);
    if (hasLog || (after && isDirectory(after))) return false;
    return entryAt(earlierFolder(place, turn), path) !== undefined;
  };
  const isDue = (file: (typeof still)[number]): boolean => {
    const anchor = file.anchor === undefined ? file : byPath.get(file.anchor);
    return isSafe(file) && (isForced(file) || (anchor !== undefined && isSafe(anchor)));
  };
  const inOrder = still.toSorted((a, b) => (a.path < b.path ? -1 : 1));
  return { restored: inOrder.filter(isDue), left: inOrder.filter((file) => !isDue(file)) };
}

/** What is written over goes to `replaced` in the run's folder. */
export async function restoreLost(place: KeptPlace, lost: readonly LostFile[], isForced: Choice): Promise<Recovered> {
  const { restored, left } = await planRestoration(place, lost, isForced);
  const failed = new Set(restored.filter((file) => !succeeds(() => putBack(place, file))));
  const done = restored.filter((file) => !failed.has(file));
  // Last, and from the inside, since a folder may have been closed to writing.
  for (const { path, before } of done.filter(({ before }) => isDirectory(before)).toReversed())
    fs.chmodSync(diskPath(place.repository.treeRoot, path), before.mode & 0o7777);
  return { restored: done, left: [...left, ...failed] };
}

function putBack(place: KeptPlace, { path, before, turn }: LostFile): void {
  const { treeRoot } = place.repository;
  if (foldersAbove(path).some((above) => entryAt(treeRoot, above)?.isDirectory() === false))
    throw new Error('A file or a link is where its folder was.');
  const present = entryAt(treeRoot, path);
  if (present && !present.isDirectory()) copyEntry(treeRoot, join(place.folder, 'replaced'), path);
  if (!isDirectory(before)) return copyEntry(earlierFolder(place, turn), treeRoot, path);
  if (present && !present.isDirectory()) fs.unlinkSync(diskPath(treeRoot, path));
  fs.mkdirSync(diskPath(treeRoot, path), { recursive: true });
}

function copyEntry(from: string, to: string, path: string): void {
  const source = diskPath(from, path);
  const stats = fs.lstatSync(source);
  putInPlace(to, path, (temporary) => {
    if (stats.isSymbolicLink()) fs.symlinkSync(fs.readlinkSync(source, 'buffer'), temporary);
    else if (stats.isFile()) fs.copyFileSync(source, temporary, fs.constants.COPYFILE_FICLONE);
    fs.lutimesSync(temporary, stats.atimeMs / 1000, stats.mtimeMs / 1000);
  });
}
