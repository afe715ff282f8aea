// Single versions of files, outside any snapshot.
import { createHash } from 'node:crypto';
import { relative } from 'node:path';
import { quote } from 'shell-quote';
import type { Repository } from './repository.ts';

const SHA1_LENGTH = 40;

/** The id that git would give these bytes, in a repository that has the id `like`. */
export function blobId(bytes: Buffer, like: string): string {
  const hash = createHash(like.length === SHA1_LENGTH ? 'sha1' : 'sha256');
  return hash.update(`blob ${bytes.length}\0`).update(bytes).digest('hex');
}

/** A command that prints it, when run in the project's root. */
export function showCommand({ root, storeFolder }: Repository, blob: string): string {
  return quote(['git', '--git-dir', relative(root, storeFolder), 'show', blob.slice(0, 12)]);
}
