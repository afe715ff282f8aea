// Where copies are kept. The user's data folder is out of sight of the project's own tools, has none of its packages
// above it, and unlike the temporary folder is on a disk, often the project's, where files can be cloned.
import { accessSync, constants, mkdirSync, mkdtempSync, realpathSync, writeFileSync } from 'node:fs';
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

export function homeOf(kind: 'worktrees' | 'copies' | 'packages'): string {
  return join(platform.copiesHome?.() ?? userFolder(), kind);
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
  return fromRoot(original, homeOf('copies')) === undefined && canUse(homeOf('copies'));
}

function canUse(folder: string): boolean {
  return succeeds(() => {
    mkdirSync(folder, { recursive: true, mode: 0o700 });
    accessSync(folder, constants.W_OK);
  });
}

async function removeAbandoned(home: string): Promise<void> {
  for (const name of namesIn(home).filter((one) => one.startsWith(PREFIX))) {
    const owner = readOwnJson<ProcessIdentity>(join(home, name, OWNER_FILE), join(home, name));
    // A process in another container may share this folder, and cannot be seen from here.
    if (owner?.host !== hostname() || isAlive(owner)) continue;
    clearUpAfter(owner);
    await discard(join(home, name));
  }
}
