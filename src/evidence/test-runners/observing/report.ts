import { openSync, readFileSync, writeSync } from 'node:fs';
import { join, relative, resolve } from 'node:path';
import { namesIn } from '../../../project/paths.ts';
import type { TestStatus } from '../../../protocol/evidence.ts';
import { orUndefined } from '../../../support/errors.ts';
import type { Watch } from '../../coverage/reach.ts';

/** What the observers of one check are told. All paths are absolute. */
export interface ObserverSettings {
  /** Holds the observers, and what they write. */
  folder: string;
  root: string;
  /** The test files to run; null for all. */
  files: string[] | null;
  /** Whether to read the coverage that the project asks its runner for. */
  coverage: boolean;
  watch?: Watch;
  standby?: Standby;
}

/** Asks the runner to stay for another run, if it can make that as good as one from a fresh start. */
export interface Standby {
  /** Where the settings of the next run will appear. */
  inbox: string;
  /** The files that differ from what the last run saw. */
  changed: string[];
  /** Only the tests whose titles match this. */
  titles?: string;
  stopsAtFailure: boolean;
}

export interface ReportedTest {
  /** Absolute; or, where there is no file, a package or class. */
  file: string;
  /** The enclosing suites, then the title. */
  titles: string[];
  status: TestStatus;
  message?: string;
  /** Orders the results of a file that is run several times at once, as by two projects. */
  variant?: string;
  isFault?: true;
}

/** One line of a report. A report starts with `start`, and is whole only if it has an `end`. */
export type ReportEntry =
  // Processes that share one start of a runner share a `run`.
  | { type: 'start'; runner: string; run: string }
  | ({ type: 'test' } & ReportedTest)
  // A failure that belongs to no test, such as a hook's. With no titles it is named after its file.
  | { type: 'fault'; file: string; titles?: string[]; message?: string; variant?: string }
  | { type: 'unloaded'; file: string; message: string }
  | { type: 'incomplete'; reason: string }
  | { type: 'narrowed' }
  // Relative paths in the coverage file are from `base`.
  | { type: 'coverage'; file: string; base: string }
  | { type: 'end' };

export type Reporter = (entry: ReportEntry) => void;

export const LONGEST_MESSAGE = 8000;

/** Each entry is written at once, as a line, so that what came before a crash or a kill is kept. */
export function openEntryFile(file: string): (entry: object) => void {
  // Held from here on, because tests replace such things with mocks.
  const write = writeSync;
  const { stringify } = JSON;
  const descriptor = openSync(file, 'a');
  return (entry) => void write(descriptor, `${stringify(entry)}\n`);
}

/** For each file in a folder, its entries. One that is damaged is undefined. */
export function readEntryFiles<Entry>(folder: string): (Entry | undefined)[][] {
  return namesIn(folder).map((name) => {
    const lines = orUndefined(() => readFileSync(join(folder, name), 'utf8').split('\n')) ?? [];
    return lines.filter(Boolean).map((line) => orUndefined(() => JSON.parse(line) as Entry));
  });
}

export function openReport({ folder }: ObserverSettings, runner: string, run = String(process.pid)): Reporter {
  const write = openEntryFile(join(folder, 'reports', `${Date.now()}-${process.pid}.jsonl`));
  write({ type: 'start', runner, run });
  return (entry) => write('message' in entry ? { ...entry, message: entry.message?.slice(0, LONGEST_MESSAGE) } : entry);
}

/** The coverage of a part, or of a mutant, is slow to take, misses the project's threshold, and would replace its report. */
export function skipsOwnCoverage({ files, standby, watch }: ObserverSettings): boolean {
  return files !== null || standby !== undefined || watch?.comesFirst === true;
}

/** Where this process puts its coverage. */
export function coveragePath({ folder }: ObserverSettings): string {
  return join(folder, 'coverage', String(process.pid));
}

/** One more of Istanbul's reporters, for a runner in `base` that writes its coverage to `directory`. */
export function lcovReporter(settings: ObserverSettings, base: string, directory: string, report: Reporter): unknown {
  const file = join(coveragePath(settings), 'lcov.info');
  report({ type: 'coverage', file, base });
  return ['lcovonly', { file: relative(resolve(base, directory), file) }];
}

/** The words of whatever was thrown. */
export function describeError(error: unknown): string {
  if (typeof error !== 'object' || error === null) return String(error);
  const { name, message } = error as Partial<Error>;
  if (typeof message !== 'string') return 'A value that is not an error was thrown.';
  return name && name !== 'Error' ? `${name}: ${message}` : message;
}
