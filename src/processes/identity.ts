import { hostname } from 'node:os';
import type { ProcessIdentity } from '../protocol/process.ts';
import { errorCode, unlessFails } from '../support/errors.ts';
import { platform } from './platforms/current.ts';

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  if (own === undefined) {
    const started = platform.startOf(process.pid);
    if (started === undefined) throw new Error('The system does not list this process. On Linux, mount /proc.');
    own = { pid: process.pid, started, host: hostname(), space: platform.space?.() ?? hostname() };
  }
  return own;
}

/** Whether it may be running where `isAlive` cannot see. A laptop that has changed its name counts as another machine. */
export function isElsewhere({ space }: ProcessIdentity): boolean {
  return space !== undefined && space !== ownIdentity().space;
}

/** False for a zombie, for a pid that was handed out again, after a reboot, and for a process that is elsewhere. */
export function isAlive(identity: ProcessIdentity): boolean {
  // To `kill`, zero and the negative numbers mean whole groups.
  if (!Number.isInteger(identity.pid) || identity.pid <= 0) return false;
  if (identity.pid === process.pid) return identity.started === ownIdentity().started;
  return isInUse(identity.pid) && platform.startOf(identity.pid) === identity.started;
}

/** Kills it outright, if it is still that process. */
export function killProcess(identity: ProcessIdentity): void {
  if (isAlive(identity)) unlessFails(['ESRCH'], () => process.kill(identity.pid, 'SIGKILL'));
}

// Settles most cases without starting `ps` or PowerShell.
export function isInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
