import {
  closeSync,
  fstatSync,
  fsyncSync,
  futimesSync,
  openSync,
  readFileSync,
  statSync,
  truncateSync,
  writeFileSync,
} from 'node:fs';
import { orUndefined, succeeds, UserError } from '../support/errors.ts';
import { JOURNAL_FORMAT, type RunEvent } from './events.ts';

export interface JournalContents {
  events: RunEvent[];
  /** The length of the whole lines. What follows is a line that a crash or a full disk cut short. */
  wholeBytes: number;
}

export function readJournal(file: string, bytes: Buffer = readFileSync(file)): JournalContents {
  const wholeBytes = bytes.lastIndexOf('\n') + 1;
  const lines = bytes.toString('utf8', 0, wholeBytes).split('\n').slice(0, -1);
  const events: RunEvent[] = [];
  for (const [index, line] of lines.entries()) {
    if (line.trim() === '') continue;
    const event = parseEvent(line);
    if (event === undefined) throw new UserError(`${file}:${index + 1}: this line is not a journal event.`);
    // Before any other line is read, because a newer format may be anything after its first line.
    if (event.type === 'run_started' && event.format > JOURNAL_FORMAT) throw newerFormat(file, event);
    events.push(event);
  }
  return { events, wholeBytes };
}

/** Each whole line's event, or undefined where it is damaged. None of a journal in a newer format. */
export function readLines(file: string): (RunEvent | undefined)[] {
  const lines = readFileSync(file, 'utf8').split('\n').slice(0, -1);
  const events = lines.filter((line) => line.trim() !== '').map(parseEvent);
  return events[0]?.type === 'run_started' && events[0].format > JOURNAL_FORMAT ? [] : events;
}

function parseEvent(line: string): RunEvent | undefined {
  const event = orUndefined(() => JSON.parse(line.trim()) as Partial<RunEvent> | null);
  return typeof event?.type === 'string' && typeof event.at === 'string' ? (event as RunEvent) : undefined;
}

function newerFormat(file: string, { format, version }: { format: number; version: string }): UserError {
  return new UserError(
    `${file} was written by NeuralRelay ${version} in format ${format}, and this version reads up to format ` +
      `${JOURNAL_FORMAT}. Upgrade NeuralRelay to open it.`,
  );
}

export interface JournalWriter {
  /** `durable` waits for the disk, for an event that it would cost money to lose. */
  append(event: RunEvent, durable: boolean): void;
  /** Moves the file's time to now, which shows after a crash how long the run was alive. */
  touch(): void;
  /** False once the file has been removed, replaced, or changed in length by somebody else. */
  isInPlace(): boolean;
  length(): number;
  close(): void;
}

/** Only the holder of the working tree's lock may write. A torn last line is dropped. `copy` gets each line too. */
export function openJournal(file: string, wholeBytes: number, copy?: string): JournalWriter {
  const files = copy === undefined ? [file] : [file, copy];
  const first = openSync(file, 'a');
  const descriptors = copy === undefined ? [first] : [first, openSync(copy, 'a')];
  let length = wholeBytes;
  // By name, because Windows cannot shorten a file through a descriptor that appends.
  const dropTornLine = (): void => {
    for (const name of files.toReversed()) truncateSync(name, length);
  };
  dropTornLine();
  return {
    append(event, durable) {
      const line = Buffer.from(`${JSON.stringify(event)}\n`);
      try {
        for (const descriptor of descriptors) writeFileSync(descriptor, line);
        if (durable) fsyncSync(first);
      } catch (error) {
        dropTornLine();
        throw error;
      }
      length += line.length;
    },
    touch() {
      // Only the owner of a file may set its times. The last event then stands in.
      for (const descriptor of descriptors) succeeds(() => futimesSync(descriptor, new Date(), new Date()));
    },
    length: () => length,
    isInPlace() {
      const found = statSync(file, { throwIfNoEntry: false });
      return found?.ino === fstatSync(first).ino && found.size === length;
    },
    close() {
      for (const descriptor of descriptors) closeSync(descriptor);
    },
  };
}
