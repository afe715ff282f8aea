import { accessSync, constants } from 'node:fs';
import { errorCode } from '../../support/errors.ts';
import type { Git } from './command.ts';
import { generatedFolders, isBehindLink, isLinkedWorktree } from './left-out.ts';
import { formerSpellings, withoutCase } from './letter-case.ts';
import type { GitLocation } from './location.ts';
import { decodeName, diskPath, entryAt, isCovered, recordStarts } from './paths.ts';

/** How the working tree differs from the private index. */
export interface Status {
  /** Those of the indexed files that are wanted. */
  indexed(isWanted: (path: string) => boolean): string[];
  modified: string[];
  deleted: string[];
  /** A nested repository is one entry, ending in "/". */
  untracked: string[];
  /** Also the folders that cannot be read. */
  ignored: string[];
}

// Git tells of such a folder only in a warning.
const UNREADABLE_FOLDER = /could not open directory '([^\0]+?\/)': Permission denied/g;

export async function readStatus(git: Git): Promise<Status> {
  const status: Omit<Status, 'indexed'> = { modified: [], deleted: [], untracked: [], ignored: [] };
  // One walk gives all five lists: our git folder has no commit, so every indexed file is printed as added.
  const command = ['status', '--porcelain', '-z', '--no-renames', '-uall', '--ignored=matching'];
  const output = await git(command, '', (warnings) => {
    for (const [, folder = ''] of decodeName(warnings).matchAll(UNREADABLE_FOLDER)) status.ignored.push(folder);
  });
  const { untracked, ignored, deleted, modified } = status;
  const lists: Record<string, string[]> = { '?': untracked, '!': ignored, D: deleted, M: modified, T: modified };
  const pathAt = (start: number): string => decodeName(output, start + 3, output.indexOf(0, start));
  const letterAt = (at: number): string => String.fromCharCode(output.readUInt8(at));
  for (const start of recordStarts(output)) lists[letterAt(start + 1)]?.push(pathAt(start));
  return {
    ...status,
    indexed(isWanted) {
      const wanted: string[] = [];
      for (const start of recordStarts(output))
        if (!'?!'.includes(letterAt(start)) && isWanted(pathAt(start))) wanted.push(pathAt(start));
      return wanted;
    },
  };
}

export interface SnapshotScope {
  /** Files to hold even where they are ignored. */
  required: readonly string[];
  isExcluded: (path: string) => boolean;
}

/** What brings the private index up to date. */
export interface IndexUpdate {
  remove: string[];
  add: string[];
  /** Nested repositories, whose files git has not listed yet. */
  enter: string[];
  /** On disk and left out. Folders end in "/". */
  unseen: string[];
  /** False when the update opens up a folder that the status gave as one entry. */
  isComplete: boolean;
}

export function planUpdate({ treeRoot, prefix }: GitLocation, status: Status, scope: SnapshotScope): IndexUpdate {
  const { required, isExcluded } = scope;
  const untracked = status.untracked.filter((path) => !isExcluded(path));
  const leftOut = new Set([
    ...status.ignored,
    ...generatedFolders(prefix, untracked, required),
    ...untracked.filter((path) => path.endsWith('/') && isLinkedWorktree(treeRoot, path)),
  ]);
  const forced = forcedFiles(treeRoot, status, leftOut, scope);
  for (const path of forced) leftOut.delete(path);

  const update: IndexUpdate = {
    remove: [...status.deleted, ...status.indexed(isExcluded)],
    add: forced,
    enter: [],
    unseen: [...leftOut].filter((path) => !isExcluded(path)),
    isComplete: !forced.some((path) => isCovered(path, leftOut)),
  };
  const modified = status.modified.filter((path) => !isExcluded(path));
  for (const path of [...modified, ...untracked.filter((path) => !isCovered(path, leftOut))]) {
    const kind = kindAt(treeRoot, path);
    if (kind === 'file') update.add.push(path);
    else if (kind === 'folder') update.enter.push(path);
    else if (kind === 'unreadable') update.unseen.push(path);
    else update.remove.push(path);
  }
  return { ...update, isComplete: update.isComplete && update.enter.length === 0 };
}

/** For the indexed files whose names are now in another case. `unlisted` are untracked, though the status may not say so. */
export function planRespelling(
  treeRoot: string,
  status: Status,
  unlisted: string[],
): Pick<IndexUpdate, 'remove' | 'add'> {
  const untracked = status.untracked.concat(unlisted);
  if (untracked.length === 0) return { remove: [], add: [] };
  // Made only if a file is indexed, since at a first snapshot the whole tree is untracked.
  let names: Set<string> | undefined;
  const earlier = status.indexed((path) => (names ??= new Set(untracked.map(withoutCase))).has(withoutCase(path)));
  const known = new Set(earlier.map(withoutCase));
  const isTwin = (path: string): boolean => known.has(withoutCase(path));
  return {
    remove: [...formerSpellings(treeRoot, [...earlier, ...untracked.filter(isTwin)])],
    add: unlisted.filter(isTwin),
  };
}

/** The required files that are on disk, and that the ignore rules have so far kept out of the index. */
function forcedFiles(treeRoot: string, status: Status, leftOut: Set<string>, scope: SnapshotScope): string[] {
  const covered = scope.required.filter((path) => isCovered(path, leftOut) && !scope.isExcluded(path));
  if (covered.length === 0) return [];
  const indexed = new Set(status.indexed((path) => isCovered(path, leftOut)));
  return covered.filter(
    (path) => !indexed.has(path) && kindAt(treeRoot, path) === 'file' && !isBehindLink(treeRoot, path),
  );
}

function kindAt(treeRoot: string, path: string): 'file' | 'folder' | 'unreadable' | 'nothing' {
  const entry = entryAt(treeRoot, path);
  if (entry?.isSymbolicLink()) return 'file';
  if (entry?.isDirectory()) return 'folder';
  if (!entry?.isFile()) return 'nothing';
  try {
    accessSync(diskPath(treeRoot, path), constants.R_OK);
    return 'file';
  } catch (error) {
    return errorCode(error) === 'ENOENT' ? 'nothing' : 'unreadable';
  }
}
