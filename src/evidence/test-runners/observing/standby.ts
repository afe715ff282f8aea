// The runner's side of staying on for another run. Files carry the two messages, since they pass through any sandbox.
import { existsSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { ObserverSettings, Standby } from './report.ts';

export const STANDBY_POLL_MS = 20;

/** Holds the exit code that the run would have had. */
export function doneFile({ folder }: ObserverSettings): string {
  return join(folder, 'done');
}

/** The reader never sees half of it. */
export function post(file: string, message: unknown): void {
  writeFileSync(`${file}.part`, JSON.stringify(message));
  renameSync(`${file}.part`, file);
}

/** Says that this run is over, and waits for the next. */
export async function nextRun(
  settings: ObserverSettings,
  { inbox }: Standby,
  exitCode: number,
): Promise<ObserverSettings> {
  post(doneFile(settings), exitCode);
  while (!existsSync(inbox)) await sleep(STANDBY_POLL_MS);
  const next = JSON.parse(readFileSync(inbox, 'utf8')) as ObserverSettings;
  rmSync(inbox);
  return next;
}
