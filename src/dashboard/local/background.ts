// A dashboard in a process of its own, for a prompt that cannot be held, such as Claude Code's.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { mkdirSync, readFileSync, rmSync } from 'node:fs';
import { setTimeout as sleep } from 'node:timers/promises';
import writeFileAtomic from 'write-file-atomic';
import { isAlive, ownIdentity } from '../../processes/identity.ts';
import type { ProcessIdentity } from '../../protocol/process.ts';
import { UserError } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';
import { userFolder } from '../../support/user-folder.ts';

export interface Serving {
  url: string;
  process: ProcessIdentity;
}

const NOTICE = 'dashboard.json';

export function backgroundDashboard(): Serving | undefined {
  try {
    const serving = JSON.parse(readFileSync(userFolder(NOTICE), 'utf8')) as Serving;
    return isAlive(serving.process) ? serving : undefined;
  } catch {
    return undefined;
  }
}

/** What stops it from starting is thrown here, as if it ran here. */
export async function startInBackground(port: number | undefined): Promise<Serving> {
  const args = ['dashboard', '--json', '--announce', ...(port === undefined ? [] : ['--port', String(port)])];
  const child = spawn(process.execPath, [packageFile('dist', 'cli.js'), ...args], {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'pipe', 'ignore'],
  });
  const [printed = '{}'] = (await Promise.race([once(child.stdout, 'data'), once(child.stdout, 'end')])) as Buffer[];
  child.stdout.destroy();
  child.unref();
  const serving = backgroundDashboard();
  if (serving) return serving;
  const { error } = JSON.parse(printed.toString()) as { error?: { message: string } };
  throw new UserError(error?.message ?? 'The dashboard ended as it began. Try without --detach.');
}

/** The other end: tells later commands where this process serves. */
export function announce(url: string): void {
  mkdirSync(userFolder(), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(userFolder(NOTICE), JSON.stringify({ url, process: ownIdentity() }), { fsync: false });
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
