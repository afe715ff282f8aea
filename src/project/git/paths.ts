import { isUtf8 } from 'node:buffer';
import { randomUUID } from 'node:crypto';
import { lstatSync, mkdirSync, readdirSync, renameSync, rmSync, type Stats } from 'node:fs';
import { join, posix } from 'node:path';
import { UserError, unlessFails } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

export { foldersAbove, toProjectPath } from '../tree-paths.ts';

// A file name need not be UTF-8. The high bytes of one that is not are carried as lone surrogates, which no real
// text holds, so that the name goes back to git and to the disk as it came.
const RAW_BYTE = /[\udc80-\udcff]/gu;
const RAW_BYTE_OFFSET = 0xdc00;

export function decodeName(buffer: Buffer, start = 0, end = buffer.length): string {
  const text = buffer.toString('utf8', start, end);
  const bytes = text.includes('\ufffd') && buffer.subarray(start, end);
  if (!bytes || isUtf8(bytes)) return text;
  return Array.from(bytes, (byte) => String.fromCharCode(byte < 0x80 ? byte : byte + RAW_BYTE_OFFSET)).join('');
}

function hasRawBytes(name: string): boolean {
  return name.search(RAW_BYTE) !== -1;
}

export function encodeName(name: string): Buffer {
  if (!hasRawBytes(name)) return Buffer.from(name);
  const encodeCharacter = (character: string): Buffer =>
    character.search(RAW_BYTE) === -1 ? Buffer.from(character) : Buffer.of(character.charCodeAt(0) - RAW_BYTE_OFFSET);
  return Buffer.concat(Array.from(name, encodeCharacter));
}

/** Of git's `-z` format. */
export function* recordStarts(output: Buffer): Generator<number> {
  for (let start = 0, end = output.indexOf(0); end !== -1; start = end + 1, end = output.indexOf(0, start)) yield start;
}

/** One at a time, so that those which are not wanted take no memory. */
export function* eachRecord(output: Buffer): Generator<string> {
  for (const start of recordStarts(output)) yield decodeName(output, start, output.indexOf(0, start));
}

export function splitRecords(output: Buffer): string[] {
  return [...eachRecord(output)];
}

/** Writes git's `-z` format. */
export function joinRecords(records: readonly string[]): Buffer {
  return encodeName([...records, ''].join('\0'));
}

export function diskPath(folder: string, path: string): Buffer {
  return encodeName(join(folder, path));
}

/** What is at this path, without following a link there. */
export function entryAt(folder: string, path: string): Stats | undefined {
  // Asked of every file of a tree, and it takes twice as long to join a path properly or to make bytes of it.
  const place = hasRawBytes(path) || /(^|\/)\.\.|\/$|^$/.test(path) ? diskPath(folder, path) : `${folder}/${path}`;
  return unlessFails(['ENOTDIR', 'ELOOP', 'EACCES'], () => lstatSync(place, { throwIfNoEntry: false }));
}

/** Empty for a folder that is gone or cannot be read. */
export function namesAt(folder: string, path: string): string[] {
  const place = diskPath(folder, path);
  const names = unlessFails(['EACCES', 'EPERM', 'ENOENT', 'ENOTDIR'], () => readdirSync(place)) ?? [];
  return names.some((name) => name.includes('\ufffd'))
    ? readdirSync(place, 'buffer').map((name) => decodeName(name))
    : names;
}

/** The inode's time, which `mv` and `cp -p` cannot carry over. For a file that is gone, that of its nearest folder. */
export function changedAt(folder: string, path: string): number {
  return entryAt(folder, path)?.ctimeMs ?? (path === '.' ? 0 : changedAt(folder, posix.dirname(path)));
}

/** Has a file made beside its place, and renames it. That follows no link at the path and never leaves half a file. */
export function putInPlace(folder: string, path: string, make: (temporary: Buffer) => void): void {
  const temporary = diskPath(folder, `${posix.dirname(path)}/.neuralrelay-${randomUUID()}`);
  mkdirSync(diskPath(folder, posix.dirname(path)), { recursive: true });
  try {
    make(temporary);
    renameSync(temporary, diskPath(folder, path));
  } finally {
    rmSync(temporary, { force: true });
  }
}

/** Whether a path is one of `entries`, or lies in one that ends in "/". */
export function isCovered(path: string, entries: ReadonlySet<string>): boolean {
  if (entries.size === 0) return false;
  // Asked of every tracked file at every snapshot, so it builds no list of folders.
  for (let end = path.indexOf('/'); end !== -1; end = path.indexOf('/', end + 1)) {
    if (entries.has(path.slice(0, end + 1))) return true;
  }
  return entries.has(path);
}

/** From the project's root to git's. Refuses a path that no snapshot can hold. */
export function toTreePath(prefix: string, path: string): string {
  const treePath = posix.join(prefix, path);
  const leavesTree = treePath.split('/').some((part) => ['', '.', '..', '.git'].includes(part.toLowerCase()));
  if (leavesTree || posix.isAbsolute(path)) {
    throw new UserError(`Expected the path of a file in the working tree, but got "${oneLine(path)}".`);
  }
  return treePath;
}
