// A dashboard in a process of its own, for a prompt that cannot be held, such as Claude Code's.

import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { isAlive, ownIdentity } from '../../processes/identity.ts';
import type { ProcessIdentity } from '../../protocol/process.ts';
import { orUndefined } from '../../support/errors.ts';
import { userFolder } from '../../support/user-folder.ts';
import type { Address } from './key.ts';

export interface Serving extends Address {
  process: ProcessIdentity;
}

const NOTICE = 'dashboard.json';

export function backgroundDashboard(): Serving | undefined {
  const serving = orUndefined(() => JSON.parse(readFileSync(userFolder(NOTICE), 'utf8')) as Serving);
  return serving && orUndefined(() => isAlive(serving.process)) ? serving : undefined;
}

/** Tells this user's later commands, and nobody else, where this process serves. */
export function announce({ url, key }: Address): void {
  mkdirSync(userFolder(), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(userFolder(NOTICE), JSON.stringify({ url, key, process: ownIdentity() }), {
    fsync: false,
    mode: 0o600,
  });
}

/** Returns the one that was serving, once it has ended. */
export async function stopBackground(): Promise<Serving | undefined> {
  const serving = backgroundDashboard();
  if (serving === undefined) return undefined;
  process.kill(serving.process.pid, 'SIGTERM');
  while (isAlive(serving.process)) await sleep(25);
  rmSync(userFolder(NOTICE), { force: true });
  return serving;
}
