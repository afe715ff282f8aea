// Only a run's own process writes its journal. So a note is left as a file, which that process takes by its key, now or
// when the run is resumed.
import { randomUUID } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { namesIn } from '../project/paths.ts';
import type { Said, UserNote } from '../protocol/requests.ts';
import { errorMessage, UserError } from '../support/errors.ts';
import { writeChainJson } from './files.ts';
import { NOTES_FOLDER } from './layout.ts';
import type { Run } from './run.ts';

/** In this order. */
export function leaveNotes(folder: string, notes: readonly Pick<UserNote, 'text' | 'attachments'>[]): void {
  const now = new Date();
  for (const [at, note] of notes.entries()) {
    const key = `${now.getTime()}-${String(at).padStart(3, '0')}-${randomUUID().slice(0, 8)}`;
    writeChainJson(folder, `${NOTES_FOLDER}/${key}.json`, { ...note, sentAt: now.toISOString() });
  }
}

/** Those that the journal does not have, oldest first. */
export function waitingNotes(folder: string, { said }: Run): UserNote[] {
  const keys = namesIn(join(folder, NOTES_FOLDER)).flatMap((name) => /^([\da-f-]+)\.json$/.exec(name)?.[1] ?? []);
  const untaken = keys.filter((key) => !said.some((one) => one.key === key && !one.waiting));
  return untaken.toSorted().map((key) => {
    const file = join(folder, NOTES_FOLDER, `${key}.json`);
    try {
      return { ...(JSON.parse(readFileSync(file, 'utf8')) as UserNote), key };
    } catch (error) {
      throw new UserError(`${file} is damaged. Delete it, and send the note again. (${errorMessage(error)})`);
    }
  });
}

/** For showing. */
export function withWaitingNotes(folder: string, run: Run): Run {
  const waiting = waitingNotes(folder, run).map(
    ({ sentAt, ...note }): Said => ({ as: 'note', ...note, at: sentAt, waiting: true }),
  );
  return waiting.length > 0 ? { ...run, said: [...run.said, ...waiting] } : run;
}
