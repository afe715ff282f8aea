import { hostname } from 'node:os';
import type { ProcessIdentity } from '../protocol/process.ts';
import { errorCode, orUndefined, unlessFails } from '../support/errors.ts';
import { platform } from './platforms/current.ts';

/** How `started` begins for a process that could not look itself up. */
const UNLISTED = 'unlisted';

let own: ProcessIdentity | undefined;

export function ownIdentity(): ProcessIdentity {
  own ??= {
    pid: process.pid,
    started: orUndefined(() => platform.startOf(process.pid)) ?? `${UNLISTED} ${performance.timeOrigin}`,
    host: hostname(),
    space: orUndefined(() => platform.space?.()) ?? hostname(),
  };
  return own;
}

/** Not in a sandbox on macOS, which may not start the setuid `ps`, nor on a Windows that forbids PowerShell. */
export function canListProcesses(identity = ownIdentity()): boolean {
  return !identity.started.startsWith(UNLISTED);
}

/** Whether it may be running where `isAlive` cannot see. A laptop that has changed its name counts as another machine. */
export function isElsewhere({ space }: ProcessIdentity): boolean {
  return space !== undefined && space !== ownIdentity().space;
}

/**
 * False for a zombie, for a pid that was handed out again, after a reboot, and for a process that is elsewhere. Where
 * start times cannot be compared, it goes by the pid alone.
 */
export function isAlive(identity: ProcessIdentity): boolean {
  // To `kill`, zero and the negative numbers mean whole groups.
  if (!Number.isInteger(identity.pid) || identity.pid <= 0) return false;
  if (identity.pid === process.pid) return identity.started === ownIdentity().started;
  return isInUse(identity.pid) && (!canCompare(identity) || platform.startOf(identity.pid) === identity.started);
}

/** Kills it outright, if it is surely still that process. */
export function killProcess(identity: ProcessIdentity): void {
  if (canCompare(identity) && isAlive(identity)) unlessFails(['ESRCH'], () => process.kill(identity.pid, 'SIGKILL'));
}

function canCompare(identity: ProcessIdentity): boolean {
  return canListProcesses(identity) && canListProcesses();
}

// Settles most cases without starting `ps` or PowerShell.
export function isInUse(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch (error) {
    return errorCode(error) === 'EPERM';
  }
}
