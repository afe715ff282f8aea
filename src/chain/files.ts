import { mkdirSync, readFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { Measurement } from '../protocol/evidence.ts';
import { errorMessage, UserError } from '../support/errors.ts';

/** Whole or not at all. Returns the absolute path. */
export function writeChainText(folder: string, file: string, text: string): string {
  const path = join(folder, file);
  mkdirSync(dirname(path), { recursive: true });
  writeFileAtomic.sync(path, text);
  return path;
}

export function writeChainJson(folder: string, file: string, value: unknown): void {
  writeChainText(folder, file, `${JSON.stringify(value, null, 2)}\n`);
}

export function readMeasurement(folder: string, file: string): Measurement {
  const path = join(folder, file);
  try {
    return JSON.parse(readFileSync(path, 'utf8')) as Measurement;
  } catch (error) {
    throw new UserError(`${path} cannot be read, so this run cannot go on. Start a new one. (${errorMessage(error)})`);
  }
}
