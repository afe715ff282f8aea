// Folders for copies that stay at one path from run to run, so that what compilers have cached there still holds.
import { mkdirSync, realpathSync, utimesSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { basename, dirname, join } from 'node:path';
import { isLockName, takeLock } from '../../processes/lock.ts';
import { digest } from '../../support/digest.ts';
import { orUndefined } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { namesIn } from '../paths.ts';
import { foldersStarting, homeOf, outworn } from './places.ts';
import { readRecord } from './record.ts';

const PREFIX = 'standing-';
/** A run has two: one for the checks, and one for the probes' trials. */
const MOST_KEPT = 6;

export function isStanding(top: string): boolean {
  return basename(dirname(top)).startsWith(PREFIX) && readRecord(top) !== undefined;
}

function nameFor(original: string): string {
  return PREFIX + digest(readRecord(original)?.originals[0] ?? original).slice(0, 12);
}

/** The first of the project's that nobody else has. */
export function claimStanding(original: string, serial = 1): { folder: string; release: () => Promise<void> } {
  const folder = join(realpathSync(homeOf('copies')), `${nameFor(original)}-${serial}`);
  mkdirSync(folder, { recursive: true, mode: 0o700 });
  const lock = takeLock(folder, '');
  if ('heldBy' in lock) return claimStanding(original, serial + 1);
  const release = async (): Promise<void> => {
    utimesSync(folder, new Date(), new Date());
    lock.release();
    await removeIdle(outworn(foldersStarting(homeOf('copies'), PREFIX), MOST_KEPT));
  };
  return { folder, release };
}

export function removeStandingCopies(project: string): Promise<void> {
  return removeIdle(foldersStarting(homeOf('copies'), nameFor(project)));
}

async function removeIdle(folders: readonly string[]): Promise<void> {
  for (const folder of folders) {
    // Another process may be removing it too.
    const lock = orUndefined(() => takeLock(folder, ''));
    if (lock === undefined || 'heldBy' in lock) continue;
    // The lock goes last, so that nobody fills what is being emptied.
    for (const name of namesIn(folder)) if (!isLockName(name)) await discard(join(folder, name));
    lock.release();
    await rmdir(folder).catch(() => {});
  }
}
