// The lock is a folder with one file in it, which describes the holder under a name that is never used twice.
// It is taken by renaming a finished folder into place, which fails while the place holds a file. A stale lock is
// broken by removing its file by name, so a slow process cannot remove the lock of one that got there first.
import { randomUUID } from 'node:crypto';
import * as fs from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ProcessIdentity } from '../protocol/process.ts';
import { errorCode, errorMessage, orUndefined, UserError, unlessFails } from '../support/errors.ts';
import { keepBeating, showsLife } from './heartbeat.ts';
import { ownIdentity } from './identity.ts';
import { clearUpAfter } from './watchdog.ts';

export interface LockHolder {
  run: string;
  process: ProcessIdentity;
}

type Attempt = { release(): void } | { heldBy: LockHolder };

const MOST_TRIES = 100;
const TURN_POLL_MS = 25;
/** Windows says EPERM. */
const PLACE_TAKEN = new Set(['ENOTEMPTY', 'EEXIST', 'ENOTDIR', 'EPERM']);

/**
 * Takes the lock in `folder` until it is released or this process ends. If the last holder died, whatever it
 * started is gone by the time this returns.
 */
export function takeLock(folder: string, run: string): Attempt {
  try {
    return acquire(join(folder, 'lock'), { run, process: ownIdentity() });
  } catch (error) {
    const code = errorCode(error);
    if (code === undefined) throw error;
    const advice =
      code === 'ENOSPC' || code === 'EDQUOT'
        ? 'the disk is full. Free some space and try again.'
        : `${errorMessage(error)}. It must be a folder that you can write to.`;
    throw new UserError(`Cannot take the lock in ${folder}: ${advice}`, { cause: error });
  }
}

/** Waits for the lock in `folder`, and does `work` with it. For work that takes a moment. */
export async function inTurn<T>(folder: string, work: () => Promise<T>): Promise<T> {
  for (;;) {
    const lock = takeLock(folder, '');
    if ('release' in lock) return work().finally(() => lock.release());
    await sleep(TURN_POLL_MS);
  }
}

/** Whether this name in a folder is that of its lock, or of one that is being made. */
export function isLockName(name: string): boolean {
  return /^lock(-|$)/.test(name);
}

/** Who holds the lock in `folder` now. Writes nothing. */
export function lockHolder(folder: string): LockHolder | undefined {
  const lock = join(folder, 'lock');
  const names = unlessFails(['ENOENT', 'ENOTDIR'], () => fs.readdirSync(lock)) ?? [];
  return livingHolder(lock, names, Date.now());
}

function livingHolder(lock: string, names: string[], now: number): LockHolder | undefined {
  for (const file of names.map((name) => join(lock, name))) {
    const holder = readHolder(file);
    if (holder && showsLife(holder.process, file, now)) return holder;
  }
  return undefined;
}

function acquire(lock: string, holder: LockHolder): Attempt {
  const id = randomUUID();
  const draft = `${lock}-${id}`;
  const name = `${id}.json`;
  const text = `${JSON.stringify(holder)}\n`;
  try {
    fs.mkdirSync(draft, { recursive: true });
    fs.writeFileSync(join(draft, name), text);
    // By the clock that dates the holder's beats, which on a shared drive is the server's.
    const now = fs.statSync(join(draft, name)).mtimeMs;
    for (let tries = 1; ; tries++) {
      try {
        fs.renameSync(draft, lock);
        return hold(lock, name, text);
      } catch (error) {
        if (!PLACE_TAKEN.has(errorCode(error) ?? '') || tries === MOST_TRIES) throw error;
      }
      const heldBy = breakUnlessHeld(lock, now);
      if (heldBy) return { heldBy };
    }
  } finally {
    unlessFails(['ENOTDIR'], () => fs.rmSync(draft, { recursive: true, force: true }));
  }
}

function hold(lock: string, name: string, text: string): Attempt {
  const stopBeating = keepBeating(join(lock, name), text, () => {
    process.stderr.write(`While this process was suspended, one on another machine took over ${lock}.\n`);
    // Not cleanly, since the journal and the tree are now the other's. The watchdog ends the agents.
    process.kill(process.pid, 'SIGKILL');
  });
  return {
    release() {
      stopBeating();
      remove(lock, [name]);
    },
  };
}

/** Returns the holder if it is alive, and otherwise clears the way. */
function breakUnlessHeld(lock: string, now: number): LockHolder | undefined {
  const names = unlessFails(['ENOENT', 'ENOTDIR'], () => fs.readdirSync(lock));
  if (names === undefined) {
    // A stray file may be in the lock's place. `unlink` cannot remove a real lock, which is a folder.
    unlessFails(['ENOENT', 'EISDIR', 'EPERM'], () => fs.unlinkSync(lock));
    return undefined;
  }
  const living = livingHolder(lock, names, now);
  if (living) return living;
  // First, so that if this process dies too, the next still learns whom to clear up after.
  for (const holder of names.flatMap((name) => readHolder(join(lock, name)) ?? [])) clearUpAfter(holder.process);
  remove(lock, names);
  return undefined;
}

function readHolder(file: string): LockHolder | undefined {
  const text = unlessFails(['ENOENT', 'EISDIR'], () => fs.readFileSync(file, 'utf8')) ?? '';
  const holder = orUndefined(() => JSON.parse(text) as Partial<LockHolder> | null);
  // A holder's file is whole before it is in place, so any other was torn by a power cut or is not a holder's.
  const isWhole = typeof holder?.run === 'string' && typeof holder.process?.started === 'string';
  return isWhole ? (holder as LockHolder) : undefined;
}

function remove(lock: string, names: string[]): void {
  for (const name of names) fs.rmSync(join(lock, name), { recursive: true, force: true });
  // If it is not empty, another process holds it already.
  unlessFails(['ENOENT', 'ENOTEMPTY', 'EEXIST'], () => fs.rmdirSync(lock));
}
