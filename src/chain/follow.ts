import { createReadStream } from 'node:fs';
import { join } from 'node:path';
import { buffer } from 'node:stream/consumers';
import { setTimeout as sleep } from 'node:timers/promises';
import { isAlive } from '../processes/identity.ts';
import { errorCode, errorMessage, orNull, UserError } from '../support/errors.ts';
import type { RunEvent } from './events.ts';
import { fold, foldJournal } from './fold.ts';
import type { JournalContents } from './journal.ts';
import { JOURNAL_FILE } from './layout.ts';
import { isFinished } from './queries.ts';
import type { Run } from './run.ts';
import { inspectRun, isDriven, loadRun } from './store.ts';

const POLL_MS = 150;
/** Away from Linux, a look at a process starts another. */
const LIVENESS_MS = 1000;

/**
 * Gives `onEvent` every event so far, then each new one, until the run is no longer running or `signal` aborts.
 * Returns the last state, which is `interrupted` where the run's process died.
 */
export async function followRun(
  folder: string,
  onEvent: (event: RunEvent, run: Run) => void,
  signal?: AbortSignal,
): Promise<Run> {
  const { events, wholeBytes } = loadRun(folder);
  let run = foldJournal(events.slice(0, 1));
  const take = (event: RunEvent): void => {
    if (event !== events[0]) run = fold(run, event);
    onEvent(event, run);
  };
  events.forEach(take);

  let offset = wholeBytes;
  const takeNew = async (): Promise<void> => {
    const added = await eventsFrom(join(folder, JOURNAL_FILE), offset);
    offset += added.wholeBytes;
    added.events.forEach(take);
  };
  let seenAliveAt = 0;
  while (run.status === 'running' && !signal?.aborted) {
    if (Date.now() - seenAliveAt >= LIVENESS_MS) {
      if (!isDriven(folder, run)) {
        // It may have ended properly, or been resumed, since the last read.
        const found = inspectRun(folder).run;
        await takeNew();
        if (found.status === 'interrupted' && found.updatedAt === run.updatedAt) return found;
        continue;
      }
      seenAliveAt = Date.now();
    }
    await sleep(POLL_MS);
    await takeNew();
  }
  while (isOpeningPullRequest(run) && !signal?.aborted) {
    await sleep(POLL_MS);
    await takeNew();
  }
  // Its process may have written the result and gone since the last read.
  if (run.pullRequest) await takeNew();
  return run;
}

/** That is done after the event that ends the run. */
export function isOpeningPullRequest(run: Run): boolean {
  return isFinished(run.status) && run.pullRequest?.status === 'pending' && isAlive(run.process);
}

/** Whole lines only. A part of a line is to be read again, since a resume may drop it. */
async function eventsFrom(file: string, start: number): Promise<JournalContents> {
  // A run puts its journal back a moment after `git clean` has taken it.
  const isGone = (error: unknown): boolean => errorCode(error) === 'ENOENT';
  const bytes = (await orNull(buffer(createReadStream(file, { start })), isGone)) ?? Buffer.of();
  const wholeBytes = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, wholeBytes).split('\n');
  try {
    return {
      events: lines.filter((line) => line.trim() !== '').map((line) => JSON.parse(line) as RunEvent),
      wholeBytes,
    };
  } catch (error) {
    throw new UserError(`${file} is damaged. ${errorMessage(error)}`);
  }
}
