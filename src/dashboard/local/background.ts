// The dashboards that are up. One can be in the background, for a prompt that cannot be held, such as Claude Code's.

import { mkdirSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { dirname } from 'node:path';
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
/** Any number may serve in terminals. Each has a notice here, named for its port. */
const IN_TERMINALS = 'dashboards';

export function backgroundDashboard(): Serving | undefined {
  return servingBy(userFolder(NOTICE));
}

/** The one in the background, which outlasts a terminal, or else any. */
export function runningDashboard(): Serving | undefined {
  const others = orUndefined(() => readdirSync(userFolder(IN_TERMINALS))) ?? [];
  const notices = [userFolder(NOTICE), ...others.map((name) => userFolder(IN_TERMINALS, name))];
  return notices.map(servingBy).find((serving) => serving?.key);
}

function servingBy(notice: string): Serving | undefined {
  const serving = orUndefined(() => JSON.parse(readFileSync(notice, 'utf8')) as Serving);
  return serving && orUndefined(() => isAlive(serving.process)) ? serving : undefined;
}

/** Tells this user's later commands, and nobody else, where this process serves, for as long as it lives. */
export function announce({ url, key }: Address, place: 'background' | 'terminal'): void {
  const notice = place === 'background' ? userFolder(NOTICE) : userFolder(IN_TERMINALS, new URL(url).port);
  mkdirSync(dirname(notice), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(notice, JSON.stringify({ url, key, process: ownIdentity() }), { fsync: false, mode: 0o600 });
  if (place === 'terminal') process.once('exit', () => rmSync(notice, { force: true }));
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
