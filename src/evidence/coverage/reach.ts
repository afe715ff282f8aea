// Which tests ran which of the changed statements.
import { unique } from '../../support/collections.ts';

/** A statement, or the body of a one-expression function: the least that is known to have run or not. */
export interface Point {
  /** From the project's root. */
  path: string;
  /** Where it starts. Lines count from 1, and columns from 0. */
  line: number;
  column: number;
  /** The changed lines that it stands for. */
  lines: number[];
  /** False for what runs as its file loads. */
  inFunction: boolean;
}

/** What ran during one test, or during several that were not told apart. */
export interface Stretch {
  /** The test file. Null for the loading of modules, which is no test's doing. */
  file: string | null;
  /** The test, with its subtests. Without one it holds for every test of the file. */
  name?: string;
  /** Indexes of `points`. */
  ran: number[];
  /** More may have run out of sight, as in a child process or in a build with no source map. */
  isPartial?: boolean;
}

export interface Reach {
  points: Point[];
  stretches: Stretch[];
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
  if (called.length === 0 || seen.some(({ file }) => file === null)) return null;
  const inSight = new Set(stretches.map(({ file }) => file));
  for (const { file, isPartial } of stretches) if (isPartial) inSight.delete(file);
  const unknown = tests.filter(({ file, status }) => status !== 'skipped' && !inSight.has(file));
  return unique([...seen, ...unknown].flatMap(({ file }) => file ?? []));
}
