import { randomUUID } from 'node:crypto';
import { accessSync, constants, readdirSync } from 'node:fs';
import * as fs from 'node:fs/promises';
import { posix } from 'node:path';
import type { FileChange } from '../../protocol/tree.ts';
import { succeeds } from '../../support/errors.ts';
import { decodeName, diskPath, entryAt, foldersAbove, toProjectPath, toTreePath } from './paths.ts';
import type { Repository } from './repository.ts';

export interface Conflict {
  path: string;
  reason: string;
}

const LINK = '120000';
const EXECUTABLE = '100755';

/** What is on disk and keeps these changes from being written, though a snapshot may not show it. */
export function findObstacles({ treeRoot, prefix }: Repository, changes: readonly FileChange[]): Conflict[] {
  const treePaths = (some: FileChange[]): Set<string> => new Set(some.map(({ path }) => toTreePath(prefix, path)));
  const removed = treePaths(changes.filter(({ after }) => after === null));
  const written = treePaths(changes.filter(({ after }) => after !== null));

  function obstacle({ path, before, after }: FileChange): string | undefined {
    const file = toTreePath(prefix, path);
    const folders = foldersAbove(file);
    const blocker = after && folders.find((folder) => written.has(folder));
    if (blocker) return `${toProjectPath(prefix, blocker)} would have to be both a file and a folder`;

    const firstGap = folders.find((folder) => !entryAt(treeRoot, folder)?.isDirectory());
    if (firstGap && entryAt(treeRoot, firstGap) && !removed.has(firstGap)) {
      return `${toProjectPath(prefix, firstGap)} is now a file or a link, not a folder`;
    }
    if (!isWritable(diskPath(treeRoot, posix.dirname(firstGap ?? file)))) return 'its folder is not writable';
    if (firstGap || before !== null || !entryAt(treeRoot, file)) return undefined;
    return filesAt(treeRoot, file).every((inside) => removed.has(inside)) ? undefined : 'other files are in its place';
  }

  return changes.flatMap((change) => {
    const reason = obstacle(change);
    return reason === undefined ? [] : [{ path: change.path, reason }];
  });
}

function isWritable(folder: Buffer): boolean {
  return succeeds(() => accessSync(folder, constants.W_OK));
}

function filesAt(treeRoot: string, path: string): string[] {
  if (!entryAt(treeRoot, path)?.isDirectory()) return [path];
  const names = readdirSync(diskPath(treeRoot, path), 'buffer');
  return names.flatMap((name) => filesAt(treeRoot, `${path}/${decodeName(name)}`));
}

/** Makes changes for which `findObstacles` has found nothing. */
export async function writeChanges(repository: Repository, changes: readonly FileChange[]): Promise<void> {
  const { treeRoot, prefix } = repository;
  const removals: string[] = [];
  const writes: { path: string; mode: string; content: Buffer }[] = [];
  // Everything is read first, so that a missing blob leaves the tree as it is.
  for (const change of changes) {
    const path = toTreePath(prefix, change.path);
    if (change.after === null) removals.push(path);
    else writes.push({ path, mode: change.after.mode, content: await repository.readBlob(change.after.blob) });
  }
  for (const path of removals) await fs.unlink(diskPath(treeRoot, path));
  for (const { path, mode, content } of writes) await replaceFile(treeRoot, path, mode, content);

  const deepestFirst = [...new Set(removals.flatMap(foldersAbove))].toSorted((a, b) => b.length - a.length);
  for (const folder of deepestFirst) {
    // A written link may stand where one of these folders was.
    const isReal = [...foldersAbove(folder), folder].every((part) => entryAt(treeRoot, part)?.isDirectory());
    // The system refuses to remove a folder that is not empty.
    if (isReal && !prefix.startsWith(`${folder}/`)) await fs.rmdir(diskPath(treeRoot, folder)).catch(() => {});
  }
}

/** By renaming, which follows no link at the path and never leaves half a file. */
async function replaceFile(treeRoot: string, path: string, mode: string, content: Buffer): Promise<void> {
  const folder = posix.dirname(path);
  const temporary = diskPath(treeRoot, `${folder}/.neuralrelay-${randomUUID()}`);
  const existing = entryAt(treeRoot, path);
  await fs.mkdir(diskPath(treeRoot, folder), { recursive: true });
  try {
    if (mode === LINK) {
      await fs.symlink(content, temporary);
    } else {
      const permissions = permissionsFor(mode, existing?.isFile() ? existing.mode & 0o777 : 0o666);
      await fs.writeFile(temporary, content, { mode: permissions, flag: 'wx' });
      // The umask is for new files only.
      if (existing?.isFile()) await fs.chmod(temporary, permissions);
    }
    if (existing?.isDirectory()) await fs.rm(diskPath(treeRoot, path), { recursive: true });
    await fs.rename(temporary, diskPath(treeRoot, path));
  } finally {
    await fs.rm(temporary, { force: true });
  }
}

/** Git knows only whether a file is executable. The rest stays as the user has it. */
function permissionsFor(mode: string, current: number): number {
  const isExecutable = (current & 0o100) !== 0;
  if (isExecutable === (mode === EXECUTABLE)) return current;
  return isExecutable ? current & ~0o111 : current | ((current & 0o444) >> 2);
}
