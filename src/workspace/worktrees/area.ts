// The temporary folder that holds one process's scratch worktrees.
import { mkdtempSync, readdirSync, readFileSync, realpathSync, statSync, writeFileSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { hostname, tmpdir } from 'node:os';
import { join } from 'node:path';
import type { ProcessIdentity } from '../../protocol/process.ts';
import { isAlive, ownIdentity } from '../processes/identity.ts';
import { clearUpAfter } from '../processes/watchdog.ts';

const PREFIX = 'neuralrelay-worktrees-';
const OWNER_FILE = 'owner.json';

/** Lends a new folder, having first removed those of processes that were killed. */
export async function withArea<T>(use: (folder: string) => Promise<T>): Promise<T> {
  await sweep();
  const folder = realpathSync(mkdtempSync(join(tmpdir(), PREFIX)));
  try {
    writeFileSync(join(folder, OWNER_FILE), JSON.stringify(ownIdentity()));
    return await use(folder);
  } finally {
    await discard(folder);
  }
}

/** What cannot be removed, such as a file that a container wrote as root, is no reason to lose a result. */
export async function discard(folder: string): Promise<void> {
  await rm(folder, { recursive: true, force: true, maxRetries: 2 }).catch(() => undefined);
}

async function sweep(): Promise<void> {
  for (const name of readdirSync(tmpdir()).filter((one) => one.startsWith(PREFIX))) {
    const folder = join(tmpdir(), name);
    const owner = ownerOf(folder);
    // A process in another container may share this folder, and cannot be seen from here.
    if (owner?.host !== hostname() || isAlive(owner)) continue;
    clearUpAfter(owner);
    await discard(folder);
  }
}

/** Undefined for another user's folder, and for one that does not say whose it is. */
function ownerOf(folder: string): ProcessIdentity | undefined {
  try {
    if (process.getuid && statSync(folder).uid !== process.getuid()) return undefined;
    return JSON.parse(readFileSync(join(folder, OWNER_FILE), 'utf8')) as ProcessIdentity;
  } catch {
    return undefined;
  }
}
