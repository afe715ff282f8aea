import { statfsSync } from 'node:fs';
import { isDirectory } from '../../protocol/kept.ts';
import { groupBy, sum } from '../../support/collections.ts';
import { UserError } from '../../support/errors.ts';
import { count, oneLine, sizeText } from '../../support/text.ts';
import { toProjectPath } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { MOST_KEPT_FILES, type Survey, type Surveyed } from './survey.ts';

const MOST_KEPT_BYTES = 5e9;
const BLOCK_BYTES = 4096;
const ESTIMATE_MARGIN = 10;
const PATHS_SHOWN = 5;

/** The message says which limit and what is largest. What can be done depends on whether the run has begun. */
export class TooMuchToKeep extends UserError {
  constructor(
    message: string,
    /** From the project's root, as a glob. */
    readonly largest: string,
  ) {
    super(message);
  }
}

/** Whether a hasty survey leaves any doubt that all can be kept. */
export function isNearLimit({ stateFolder }: Repository, { found, unweighed }: Survey): boolean {
  const files = found.length + unweighed.files;
  const bytes = bytesOf(found) + unweighed.bytes * ESTIMATE_MARGIN + files * BLOCK_BYTES;
  return files > MOST_KEPT_FILES || bytes > Math.min(MOST_KEPT_BYTES, freeBytes(stateFolder) / 2);
}

/** `unkept` gives those of `found` that have no copy yet. */
export function refuseTooMuch(
  repository: Repository,
  found: readonly Surveyed[],
  unkept: () => readonly Surveyed[],
): void {
  const passed = limitPassed(repository.stateFolder, found, unkept);
  if (passed === undefined) return;
  const inProject = found.map((entry) => ({ ...entry, path: toProjectPath(repository.prefix, entry.path) }));
  const files = inProject.filter((entry) => !isDirectory(entry));
  const tops = [...groupBy(files, ({ path }) => /^(\.\.\/)*[^/]*\/?/.exec(path)?.[0] ?? path)];
  const weigh = found.length > MOST_KEPT_FILES ? (some: Surveyed[]): number => some.length : bytesOf;
  const largest = tops.toSorted(([, a], [, b]) => weigh(b) - weigh(a)).slice(0, PATHS_SHOWN);
  const lines = largest.map(
    ([top, some]) => `  ${oneLine(top)}  ${sizeText(bytesOf(some))}, ${count(some.length, 'file')}`,
  );
  throw new TooMuchToKeep(
    [
      `An agent could destroy the files that git ignores, so a run keeps a copy of them. Here ${passed}. The largest:`,
      ...lines,
    ].join('\n'),
    oneLine(largest[0]?.[0] ?? '').replace(/\/$/, '/**'),
  );
}

function limitPassed(
  folder: string,
  found: readonly Surveyed[],
  unkept: () => readonly Surveyed[],
): string | undefined {
  if (found.length > MOST_KEPT_FILES)
    return `there are over ${MOST_KEPT_FILES.toLocaleString('en')}, which is the limit`;
  const bytes = bytesOf(found);
  if (bytes > MOST_KEPT_BYTES) return `they come to ${sizeText(bytes)}, and the limit is ${sizeText(MOST_KEPT_BYTES)}`;
  const free = freeBytes(folder);
  const fits = (some: readonly Surveyed[]): boolean => bytesOf(some) + some.length * BLOCK_BYTES <= free / 2;
  if (fits(found) || fits(unkept())) return undefined;
  return `that would take over half of the ${sizeText(free)} that the disk has free`;
}

function freeBytes(folder: string): number {
  const { bavail, bsize } = statfsSync(folder);
  return bavail * bsize;
}

function bytesOf(found: readonly Surveyed[]): number {
  return sum(found.map((entry) => (isDirectory(entry) ? 0 : entry.size)));
}
