// A copy's record lies beside it, so whoever starts a program there can find it, in any process.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { orUndefined } from '../../support/errors.ts';
import { upwards } from '../../support/folders.ts';
import type { Move } from './relocation.ts';

const RECORD_FILE = 'neuralrelay-copy.json';

export interface CopyRecord {
  /** The user's tree, then each copy on the way to this one. */
  originals: string[];
  /** In the order in which they were made. */
  moves: Move[];
  /** For every program that runs here, unless it is given another value. */
  variables: Record<string, string>;
  /** Set where Python has to be led away from the originals. */
  pythonDetour?: string;
  /** The installed packages, from the copy's top. */
  packages: string[];
  mirroredAt: number;
}

/** `top` stands for git's root in the original. Each copy has a parent folder to itself. */
export function writeRecord(top: string, record: CopyRecord): void {
  writeFileAtomic.sync(join(dirname(top), RECORD_FILE), JSON.stringify(record), { fsync: false });
}

export function readRecord(top: string): CopyRecord | undefined {
  return readOwnJson(join(dirname(top), RECORD_FILE));
}

/** The record of the copy that `folder` is in. */
export function recordAt(folder: string): CopyRecord | undefined {
  return upwards(folder).map(readRecord).find(Boolean);
}

/** Undefined where `owned` is another user's. In a shared folder they could otherwise set this one's variables. */
export function readOwnJson<T>(file: string, owned = file): T | undefined {
  const isOwn = (): boolean => !process.getuid || statSync(owned).uid === process.getuid();
  return orUndefined(() => (isOwn() ? (JSON.parse(readFileSync(file, 'utf8')) as T) : undefined));
}
