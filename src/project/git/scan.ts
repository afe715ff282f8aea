import { accessSync, constants } from 'node:fs';
import { errorCode } from '../../support/errors.ts';
import type { Git } from './command.ts';
import { generatedFolders, isBehindLink, isLinkedWorktree } from './left-out.ts';
import type { GitLocation } from './location.ts';
import { decodeName, diskPath, entryAt, isCovered, splitRecords } from './paths.ts';

/** How the working tree differs from the private index. */
export interface Status {
  indexed: string[];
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
  const status: Status = { indexed: [], modified: [], deleted: [], untracked: [], ignored: [] };
  // One walk gives all five lists: our git folder has no commit, so every indexed file is printed as added.
  const command = ['status', '--porcelain', '-z', '--no-renames', '-uall', '--ignored=matching'];
  const output = await git(command, '', (warnings) => {
    for (const [, folder = ''] of decodeName(warnings).matchAll(UNREADABLE_FOLDER)) status.ignored.push(folder);
  });
  for (const record of splitRecords(output)) {
    const onDisk = record[1];
    const path = record.slice(3);
    if (onDisk === '?') status.untracked.push(path);
    else if (onDisk === '!') status.ignored.push(path);
    else status.indexed.push(path);
    if (onDisk === 'D') status.deleted.push(path);
    if (onDisk === 'M' || onDisk === 'T') status.modified.push(path);
  }
  return status;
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
    remove: [...status.deleted, ...status.indexed.filter(isExcluded)],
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

/** The required files that are on disk, and that the ignore rules have so far kept out of the index. */
function forcedFiles(treeRoot: string, status: Status, leftOut: Set<string>, scope: SnapshotScope): string[] {
  const covered = scope.required.filter((path) => isCovered(path, leftOut) && !scope.isExcluded(path));
  if (covered.length === 0) return [];
  const indexed = new Set(status.indexed);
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
