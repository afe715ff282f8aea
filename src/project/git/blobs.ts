// Single versions of files, outside any snapshot.
import { createHash } from 'node:crypto';
import { readFileSync, readlinkSync } from 'node:fs';
import { relative } from 'node:path';
import { quote } from 'shell-quote';
import { diskPath, entryAt, toTreePath } from './paths.ts';
import type { Repository } from './repository.ts';

const SHA1_LENGTH = 40;

/** The id that git would give these bytes, in a repository that has the id `like`. */
export function blobId(bytes: Buffer, like: string): string {
  const hash = createHash(like.length === SHA1_LENGTH ? 'sha1' : 'sha256');
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** As a snapshot would have it. Undefined where there is no file or link. */
export function blobOnDisk({ treeRoot, prefix }: Repository, path: string, like: string): string | undefined {
  const file = toTreePath(prefix, path);
  const entry = entryAt(treeRoot, file);
  if (entry?.isSymbolicLink()) return blobId(readlinkSync(diskPath(treeRoot, file), 'buffer'), like);
  return entry?.isFile() ? blobId(readFileSync(diskPath(treeRoot, file)), like) : undefined;
}

/** A command that prints it, when run in the project's root. */
export function showCommand({ root, storeFolder }: Repository, blob: string): string {
  return quote(['git', '--git-dir', relative(root, storeFolder), 'show', blob.slice(0, 12)]);
}
