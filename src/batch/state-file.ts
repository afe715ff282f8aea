// A batch's folder: its state, its lock, and the file that asks it to stop.
import { createHash } from 'node:crypto';
import { existsSync, readFileSync, realpathSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import * as z from 'zod';
import { ignoreInGit } from '../chain/backup.ts';
import { writeChainJson } from '../chain/files.ts';
import { describeProcess } from '../processes/heartbeat.ts';
import { lockHolder, takeLock } from '../processes/lock.ts';
import { fromRoot, isFile, namesIn } from '../project/paths.ts';
import { errorMessage, orUndefined, UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import type { BatchFile } from './batch-file.ts';
import { BATCH_FORMAT, type BatchState, batchStateSchema } from './planning/state.ts';

const BATCHES = join('.neuralrelay', 'batches');
const STATE_FILE = 'batch.json';

export interface BatchPlace {
  /** From the project's root, or absolute where it lies outside. */
  file: string;
  folder: string;
}

/** The folder follows from the file's path, so that two invocations at once meet at one lock. */
export function batchPlace(root: string, file: string): BatchPlace {
  const real = isFile(file) ? realpathSync.native(file) : file;
  const path = fromRoot(realpathSync.native(root), real) ?? real;
  return { file: path, folder: join(root, BATCHES, createHash('sha256').update(path).digest('hex').slice(0, 12)) };
}

/** Whatever a killed invocation left running is gone by the time this returns. */
export function lockBatch(root: string, { file, folder }: BatchPlace): { release(): void } {
  ignoreInGit(root);
  const lock = takeLock(folder, 'batch');
  if ('release' in lock) return lock;
  throw new UserError(
    `The batch ${oneLine(file)} is running (${describeProcess(lock.heldBy.process)}). Add --status to see it, or --stop to end it.`,
  );
}

export function isBeingRun({ folder }: BatchPlace): boolean {
  return lockHolder(folder) !== undefined;
}

export function readState(folder: string): BatchState | undefined {
  const file = join(folder, STATE_FILE);
  if (!existsSync(file)) return undefined;
  try {
    const value = JSON.parse(readFileSync(file, 'utf8')) as { format?: number } | null;
    if ((value?.format ?? 0) <= BATCH_FORMAT) return batchStateSchema.parse(value);
  } catch (error) {
    const detail = error instanceof z.ZodError ? z.prettifyError(error) : errorMessage(error);
    throw new UserError(
      `${file} is damaged (${oneLine(detail, 200)}). Mend it, or delete it to run all of the batch's tasks anew.`,
    );
  }
  throw new UserError(`${file} was written by a newer NeuralRelay. Upgrade NeuralRelay to go on with this batch.`);
}

export function writeState(folder: string, state: BatchState): void {
  writeChainJson(folder, STATE_FILE, state);
}

/** Where the batch's state is. For a file with none, that of a file which is gone and had the most of the same tasks. */
export function findState(root: string, { file, entries }: BatchFile): BatchPlace {
  const own = batchPlace(root, file);
  if (existsSync(join(own.folder, STATE_FILE))) return own;
  const digests = new Set(entries.map(({ digest }) => digest));
  const orphans = namesIn(join(root, BATCHES)).flatMap((name) => {
    const folder = join(root, BATCHES, name);
    const state = orUndefined(() => readState(folder));
    if (state === undefined || existsSync(resolve(root, state.file))) return [];
    return { file: state.file, folder, shared: state.tasks.filter(({ digest }) => digests.has(digest)).length };
  });
  return orphans.filter(({ shared }) => shared > 0).toSorted((a, b) => b.shared - a.shared)[0] ?? own;
}

/** Takes over the state of a file that has been renamed. The caller holds the lock of `to`. */
export function moveState(root: string, from: BatchPlace, to: BatchPlace): void {
  const lock = lockBatch(root, from);
  try {
    renameSync(join(from.folder, STATE_FILE), join(to.folder, STATE_FILE));
  } finally {
    lock.release();
  }
}
