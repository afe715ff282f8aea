// A copy's record lies beside it, so whoever starts a program there can find it, in any process.
import { readFileSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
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
  const file = join(dirname(top), RECORD_FILE);
  try {
    // In a folder that all can write to, another user could otherwise set this one's variables.
    if (process.getuid && statSync(file).uid !== process.getuid()) return undefined;
    return JSON.parse(readFileSync(file, 'utf8')) as CopyRecord;
  } catch {
    return undefined;
  }
}

/** The record of the copy that `folder` is in. */
export function recordAt(folder: string): CopyRecord | undefined {
  for (const top of upwards(folder)) {
    const record = readRecord(top);
    if (record) return record;
  }
  return undefined;
}
