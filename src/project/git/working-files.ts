import * as fs from 'node:fs';
import { posix } from 'node:path';
import type { FileChange, ModeChange } from '../../protocol/tree.ts';
import { unique } from '../../support/collections.ts';
import { succeeds } from '../../support/errors.ts';
import { isBehindLink } from './left-out.ts';
import { formerSpellings } from './letter-case.ts';
import { setMode } from './modes.ts';
import { decodeName, diskPath, entryAt, foldersAbove, putInPlace, toProjectPath, toTreePath } from './paths.ts';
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

  const respelt = formerSpellings(treeRoot, [...removed, ...written]);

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
    if (firstGap || before !== null || respelt.has(file) || !entryAt(treeRoot, file)) return undefined;
    return filesAt(treeRoot, file).every((inside) => removed.has(inside)) ? undefined : 'other files are in its place';
  }

  return changes.flatMap((change) => {
    const reason = obstacle(change);
    return reason === undefined ? [] : [{ path: change.path, reason }];
  });
}

function isWritable(folder: Buffer): boolean {
  return succeeds(() => fs.accessSync(folder, fs.constants.W_OK));
}

function filesAt(treeRoot: string, path: string): string[] {
  if (!entryAt(treeRoot, path)?.isDirectory()) return [path];
  const names = fs.readdirSync(diskPath(treeRoot, path), 'buffer');
  return names.flatMap((name) => filesAt(treeRoot, `${path}/${decodeName(name)}`));
}

/** Makes changes for which `findObstacles` has found nothing. */
export async function writeChanges(
  repository: Repository,
  changes: readonly FileChange[],
  modes: readonly ModeChange[] = [],
): Promise<void> {
  const { treeRoot, prefix } = repository;
  const wanted = new Map(modes.map(({ path, after }) => [path, after]));
  const removals: string[] = [];
  const writes: (NewFile & { path: string })[] = [];
  // Everything is read first, so that a missing blob leaves the tree as it is.
  for (const { path, after } of changes) {
    const file = toTreePath(prefix, path);
    if (after === null) removals.push(file);
    else {
      const content = await repository.readBlob(after.blob);
      writes.push({ path: file, mode: after.mode, content, exactly: wanted.get(path) ?? undefined });
    }
  }
  for (const path of removals) fs.unlinkSync(diskPath(treeRoot, path));
  // Or a folder that is to be `ui` again would stay `UI`.
  const respelt = formerSpellings(treeRoot, [...removals, ...writes.map(({ path }) => path)].flatMap(foldersAbove));
  for (const folder of [...respelt].toSorted((a, b) => b.length - a.length))
    if (!isBehindLink(treeRoot, folder)) succeeds(() => fs.rmdirSync(diskPath(treeRoot, folder)));
  // A private folder is private before its files are back in it.
  for (const [path, mode] of wanted) if (path.endsWith('/') && mode !== null) setMode(repository, path, mode | 0o700);
  for (const { path, ...file } of writes) replaceFile(treeRoot, path, file);

  const madeSince = modes.filter(({ path, after }) => path.endsWith('/') && after === null);
  const emptied = [...removals, ...madeSince.map(({ path }) => `${toTreePath(prefix, path.slice(0, -1))}/`)];
  for (const folder of unique(emptied.flatMap(foldersAbove)).toSorted((a, b) => b.length - a.length)) {
    // A written link may stand where one of these folders was.
    const isReal = [...foldersAbove(folder), folder].every((part) => entryAt(treeRoot, part)?.isDirectory());
    const stays =
      prefix.startsWith(`${folder}/`) || typeof wanted.get(toProjectPath(prefix, `${folder}/`)) === 'number';
    // The system refuses to remove a folder that is not empty.
    if (isReal && !stays) succeeds(() => fs.rmdirSync(diskPath(treeRoot, folder)));
  }
  for (const [path, mode] of [...wanted].toSorted(([a], [b]) => b.length - a.length)) setMode(repository, path, mode);
}

interface NewFile {
  /** Git's. */
  mode: string;
  content: Buffer;
  /** Its permissions, where they are known. */
  exactly?: number;
}

function replaceFile(treeRoot: string, path: string, { mode, content, exactly }: NewFile): void {
  const existing = entryAt(treeRoot, path);
  const permissions = exactly ?? permissionsFor(mode, existing?.isFile() ? existing.mode & 0o777 : 0o666);
  putInPlace(treeRoot, path, (temporary) => {
    if (mode === LINK) fs.symlinkSync(content, temporary);
    else fs.writeFileSync(temporary, content, { mode: permissions, flag: 'wx' });
    // The umask is for new files only.
    if (mode !== LINK && existing?.isFile()) fs.chmodSync(temporary, permissions);
    if (existing?.isDirectory()) fs.rmSync(diskPath(treeRoot, path), { recursive: true });
  });
}

/** Git knows only whether a file is executable. The rest stays as the user has it. */
function permissionsFor(mode: string, current: number): number {
  const isExecutable = (current & 0o100) !== 0;
  if (isExecutable === (mode === EXECUTABLE)) return current;
  return isExecutable ? current & ~0o111 : current | ((current & 0o444) >> 2);
}
