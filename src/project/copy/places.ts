// Where copies are kept. The user's data folder is out of sight of the project's own tools, has none of its packages
// above it, and unlike the temporary folder is on a disk, often the project's, where files can be cloned.
import { accessSync, constants, mkdirSync, mkdtempSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import { isAlive, ownIdentity } from '../../processes/identity.ts';
import { platform } from '../../processes/platforms/current.ts';
import { clearUpAfter } from '../../processes/watchdog.ts';
import type { ProcessIdentity } from '../../protocol/process.ts';
import { succeeds } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { userFolder } from '../../support/user-folder.ts';
import { fromRoot, namesIn } from '../paths.ts';
import { readOwnJson } from './record.ts';

const PREFIX = 'neuralrelay-copy-';
const OWNER_FILE = 'owner.json';
const KEPT_FOR_MS = 7 * 24 * 60 * 60_000;

export function homeOf(kind: 'worktrees' | 'copies' | 'packages'): string {
  return join(platform.copiesHome?.() ?? userFolder(), kind);
}

export function foldersStarting(home: string, start: string): string[] {
  return namesIn(home).flatMap((name) => (name.startsWith(start) ? join(home, name) : []));
}

/** Of folders that are kept for a later run: those unused for a week, and all but the `most` used last. */
export function outworn(folders: readonly string[], most: number): string[] {
  const ageOf = (folder: string): number => Date.now() - (statSync(folder, { throwIfNoEntry: false })?.mtimeMs ?? 0);
  return folders
    .toSorted((a, b) => ageOf(a) - ageOf(b))
    .filter((one, rank) => rank >= most || ageOf(one) > KEPT_FOR_MS);
}

/** A new folder that is this process's, made once those of killed processes are removed. */
export async function newScratchFolder(original: string): Promise<string> {
  const home = isHomeFor(original) ? homeOf('copies') : tmpdir();
  await removeAbandoned(home);
  const folder = realpathSync(mkdtempSync(join(home, PREFIX)));
  writeFileSync(join(folder, OWNER_FILE), JSON.stringify(ownIdentity()), { mode: 0o600 });
  return folder;
}

/** In a container, the home folder is often read-only, or is the project. */
export function isHomeFor(original: string): boolean {
  const home = homeOf('copies');
  if (fromRoot(original, home) !== undefined) return false;
  return succeeds(() => {
    mkdirSync(home, { recursive: true, mode: 0o700 });
    accessSync(home, constants.W_OK);
  });
}

async function removeAbandoned(home: string): Promise<void> {
  for (const folder of foldersStarting(home, PREFIX)) {
    const owner = readOwnJson<ProcessIdentity>(join(folder, OWNER_FILE), folder);
    // A process in another container may share this folder, and cannot be seen from here.
    if (owner?.host !== hostname() || isAlive(owner)) continue;
    clearUpAfter(owner);
    await discard(folder);
  }
}
