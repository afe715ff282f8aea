import { existsSync, mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Measurement } from '../protocol/evidence.ts';
import { errorMessage, UserError } from '../support/errors.ts';
import { existingBackup, restoreChain } from './backup.ts';

/** Whole or not at all, and in the chain's backup too. Returns the absolute path. */
export function writeChainText(folder: string, file: string, text: string | Buffer): string {
  const write = (place: string, fsync: boolean): void => {
    mkdirSync(dirname(join(place, file)), { recursive: true });
    writeFileAtomic.sync(join(place, file), text, { fsync });
  };
  write(folder, true);
  const backup = existingBackup(folder);
  if (backup !== undefined) write(backup, false);
  return join(folder, file);
}

export function writeChainJson(folder: string, file: string, value: unknown): void {
  writeChainText(folder, file, `${JSON.stringify(value, null, 2)}\n`);
}

export function readMeasurement(folder: string, file: string): Measurement {
  const path = join(folder, file);
  if (!existsSync(path)) restoreChain(folder);
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Measurement;
  } catch (error) {
    throw new UserError(`${path} cannot be read, so this run cannot go on. Start a new one. (${errorMessage(error)})`);
  }
}
