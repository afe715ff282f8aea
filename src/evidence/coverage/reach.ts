// Which tests ran which of the changed statements.
import type { TestResult } from '../../protocol/evidence.ts';
import { groupBy, unique } from '../../support/collections.ts';

/** A statement, or the body of a one-expression function: the least that is known to have run or not. */
export interface Point {
  /** From the project's root. */
  path: string;
  /** Where it starts. Lines count from 1, and columns from 0. */
  line: number;
  column: number;
  /** Where it ends, or where the statements inside it begin. */
  lastLine: number;
  /** The changed lines that it stands for. */
  lines: number[];
  /** False for what runs as its file loads. */
  inFunction: boolean;
}

/** What the observers of a check are to look out for. Paths are from the project's root. */
export interface Watch {
  points: Point[];
  /** The titles of the tests that the change adds or edits, by their files. */
  written: Record<string, string[]>;
  /** Files, and folders with a closing slash, that a build may have made from the source. */
  built: string[];
  /** Set for a run that is made only to watch, in which the project's own coverage gives way. */
  comesFirst?: boolean;
}

/** What ran during one test, or around the tests of a suite. */
export interface Stretch {
  /** The test file. Null for the loading of modules, which is no test's doing. */
  file: string | null;
  /** A test or a suite. Without one it holds for every test of the file. */
  name?: string;
  /** Indexes of `points`. */
  ran: number[];
  /** More may have run out of sight, as in a child process or in a build with no source map. */
  isPartial?: boolean;
  /** It has what the other tests of its package ran too. */
  isPooled?: boolean;
}

export interface Reach {
  points: Point[];
  stretches: Stretch[];
}

export interface TestReach {
  ran: Point[];
  /** False where more may have run. */
  isWhole: boolean;
}

type Named = Pick<TestResult, 'file' | 'name'>;

/** Tells what a test ran: itself, in its subtests, and in the set-up of its suites. */
export function reachOfTests(reach: Reach | undefined): (test: Named) => TestReach {
  const byFile = groupBy(reach?.stretches ?? [], ({ file }) => file);
  const isLoadingSeen = !byFile.get(null)?.some(({ isPartial }) => isPartial);
  return (test) => {
    // The second test of a name has a number, and is not told from the first.
    const names = [test.name, test.name.replace(/ \(\d+\)$/, '')];
    const isKin = (a: string, b: string): boolean => a === b || a.startsWith(`${b} > `) || b.startsWith(`${a} > `);
    const own = (byFile.get(test.file) ?? []).filter(
      ({ name }) => name === undefined || names.some((one) => isKin(one, name)),
    );
    return {
      ran: unique(own.flatMap(({ ran, isPooled }) => (isPooled ? [] : ran))).flatMap(
        (index) => reach?.points[index] ?? [],
      ),
      isWhole: isLoadingSeen && own.length > 0 && !own.some(({ isPartial, isPooled }) => isPartial || isPooled),
    };
  };
}

interface Traced {
  tests: readonly { file: string; status: string }[] | null;
  reach?: Reach;
}

/**
 * The test files of a check that ran a changed line, and after them those that may have. Empty where it is known that
 * none did. Null where nothing is known, or the line runs as a module loads, so that any test may depend on it.
 */
export function testFilesReaching({ tests, reach }: Traced, path: string, line: number): string[] | null {
  if (tests === null || reach === undefined) return null;
  const { points, stretches } = reach;
  const here = points.flatMap((point, index) => (point.path === path && point.lines.includes(line) ? [index] : []));
  const called = here.filter((index) => points[index]?.inFunction);
  const seen = stretches.filter(({ ran }) => ran.some((index) => called.includes(index)));
  const partial = stretches.filter(({ isPartial }) => isPartial);
  if (called.length === 0 || [...seen, ...partial].some(({ file }) => file === null)) return null;
  const watched = new Set(stretches.map(({ file }) => file));
  const unwatched = tests.filter(({ file, status }) => status !== 'skipped' && !watched.has(file));
  return unique([...seen, ...partial, ...unwatched].flatMap(({ file }) => file ?? []));
}
