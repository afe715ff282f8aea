// Copies of files, each named by its content. Real ones, since a hard link does not outlast an overwrite in place.
import { createHash, hash as hashOf } from 'node:crypto';
import * as fs from 'node:fs';
import { copyFile } from 'node:fs/promises';
import { join, posix } from 'node:path';
import { isDirectory, isLink, isPlainFile, type KeptVersion } from '../../protocol/kept.ts';
import { errorCode, orNull, orUndefined } from '../../support/errors.ts';
import { diskPath } from '../git/paths.ts';
import type { Surveyed } from './survey.ts';

const LARGEST_READ_BYTES = 4 * 1024 * 1024;
const ALGORITHM = 'sha256';
/** A file may be another user's, or go just as it is read. */
const UNREADABLE = ['EACCES', 'EPERM', 'EBUSY', 'ENOENT', 'ENOTDIR', 'EISDIR', 'EINVAL'];

type Entry = Pick<Surveyed, 'path' | 'mode' | 'size'>;

function unlessUnreadable<T>(reading: Promise<T>): Promise<T | null> {
  return orNull(reading, (error) => UNREADABLE.includes(errorCode(error) ?? ''));
}

async function readSmall(treeRoot: string, entry: Entry): Promise<Buffer> {
  const file = diskPath(treeRoot, entry.path);
  return isLink(entry) ? fs.readlinkSync(file, 'buffer') : fs.readFileSync(file);
}

async function hashFile(file: fs.PathLike, bytes = Number.POSITIVE_INFINITY): Promise<string> {
  const hash = createHash(ALGORITHM);
  if (bytes > 0) for await (const chunk of fs.createReadStream(file, { end: bytes - 1 })) hash.update(chunk as Buffer);
  return hash.digest('hex');
}

export async function versionOf(treeRoot: string, entry: Entry): Promise<KeptVersion> {
  const { mode, path, size } = entry;
  if (isDirectory(entry)) return { mode, hash: '' };
  // To read a pipe would be to wait for ever.
  if (!isLink(entry) && !isPlainFile(entry)) return { mode, hash: null };
  const hashing =
    size > LARGEST_READ_BYTES
      ? hashFile(diskPath(treeRoot, path))
      : readSmall(treeRoot, entry).then((bytes) => hashOf(ALGORITHM, bytes));
  return { mode, hash: await unlessUnreadable(hashing) };
}

/** Whether the file still begins with all that it had. */
export async function beginsWith(treeRoot: string, before: Entry & KeptVersion): Promise<boolean> {
  return (await unlessUnreadable(hashFile(diskPath(treeRoot, before.path), before.size))) === before.hash;
}

export function isDatabase(treeRoot: string, path: string): boolean {
  const start = Buffer.alloc(16);
  const file = orUndefined(() => fs.openSync(diskPath(treeRoot, path), 'r'));
  if (file === undefined) return false;
  fs.readSync(file, start);
  fs.closeSync(file);
  return start.toString('latin1') === 'SQLite format 3\0';
}

/** Returns the hash. `held` has those that `folder` holds whole, and gains this one. */
export async function storeContent(
  treeRoot: string,
  entry: Entry,
  { folder, held }: { folder: string; held: Set<string> },
): Promise<string | null> {
  if (isDirectory(entry)) return '';
  if (entry.size <= LARGEST_READ_BYTES) {
    const bytes = await unlessUnreadable(readSmall(treeRoot, entry));
    if (bytes === null) return null;
    const hash = hashOf(ALGORITHM, bytes);
    if (!held.has(hash)) fs.writeFileSync(`${folder}/${hash}`, bytes, { mode: 0o600 });
    held.add(hash);
    return hash;
  }
  // The copy is what is hashed, because the file may be changing.
  const copy = join(folder, 'incoming');
  fs.rmSync(copy, { force: true });
  const copying = copyFile(diskPath(treeRoot, entry.path), copy, fs.constants.COPYFILE_FICLONE);
  if ((await unlessUnreadable(copying)) === null) return null;
  fs.chmodSync(copy, 0o600);
  const hash = await hashFile(copy);
  fs.renameSync(copy, join(folder, hash));
  held.add(hash);
  return hash;
}

/** Writes a stored file or link at its own path under `to`, with its permissions and time. */
export function writeContent(folder: string, entry: Surveyed & { hash: string }, to: string): void {
  const [source, target] = [join(folder, entry.hash), diskPath(to, entry.path)];
  fs.mkdirSync(diskPath(to, posix.dirname(entry.path)), { recursive: true });
  if (isLink(entry)) return fs.symlinkSync(fs.readFileSync(source), target);
  fs.copyFileSync(source, target, fs.constants.COPYFILE_FICLONE);
  fs.chmodSync(target, entry.mode & 0o7777);
  fs.utimesSync(target, new Date(), entry.mtimeMs / 1000);
}
