// A process on another machine, or in another container, is in no list of ours. It shows that it lives by touching a file.
import { statSync, writeFileSync } from 'node:fs';
import type { ProcessIdentity } from '../protocol/process.ts';
import { errorCode, orUndefined } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { isAlive, isElsewhere } from './identity.ts';

/** After this long without a beat it counts as dead, so that a discarded container does not block its project for good. */
const SILENCE_MS = 60_000;
const BEAT_MS = 1000;

/** `isAlive`, for a process that may be elsewhere and that keeps touching `file`. */
export function showsLife(identity: ProcessIdentity, file: string, now = Date.now()): boolean {
  if (isAlive(identity)) return true;
  return isElsewhere(identity) && now - (orUndefined(() => statSync(file).mtimeMs) ?? 0) < SILENCE_MS;
}

export function describeProcess(identity: ProcessIdentity): string {
  if (isAlive(identity)) return `process ${identity.pid}`;
  const where = `on another machine or in another container, ${oneLine(String(identity.host), 60)}`;
  return `process ${identity.pid} ${where}; it counts as dead after ${SILENCE_MS / 1000} seconds with no sign of life`;
}

/**
 * Writes `text` over `file` again and again, until the returned function is called. A write, because a file server
 * dates that by its own clock. `onGivenUp` is called if the file was removed during a silence, as of a laptop asleep.
 */
export function keepBeating(file: string, text: string, onGivenUp: () => void): () => void {
  let beatAt = Date.now();
  const timer = setInterval(() => {
    try {
      writeFileSync(file, text, { flag: 'r+' });
      beatAt = Date.now();
    } catch (error) {
      if (errorCode(error) !== 'ENOENT') return;
      clearInterval(timer);
      if (Date.now() - beatAt > SILENCE_MS / 2) onGivenUp();
    }
  }, BEAT_MS).unref();
  return () => clearInterval(timer);
}
