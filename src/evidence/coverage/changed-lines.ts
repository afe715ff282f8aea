import { extname } from 'node:path';
import { isOfTests, kindOf } from '../../project/files.ts';
import { rangesOf } from '../../project/hunks.ts';
import type { CoverageSummary, TestResult } from '../../protocol/evidence.ts';
import { groupBy } from '../../support/collections.ts';
import { count } from '../../support/text.ts';
import type { Point, Reach } from './reach.ts';

/** For each file, the lines that can run: those that did, and those that did not. */
export type LineCoverage = Record<string, { ran: number[]; missed: number[] }>;

export interface ChangedCode {
  path: string;
  /** Its changed lines that have code. */
  lines: number[];
  points: Point[];
}

/** One check that runs tests. */
interface Suite {
  tests: readonly TestResult[] | null;
  /** From the project's own report. */
  coverage: LineCoverage | null;
  reach?: Reach;
  /** Whether the check depends on a file at all. */
  isInput?: (path: string) => boolean;
}

/** `unseen` is not known to have run, nor known not to. `idle` has nothing to run, by a report that lists its file. */
const FATES = ['ran', 'unseen', 'missed', 'idle'] as const;
type Fate = (typeof FATES)[number];

/** Other code may run inside a watched process and not be seen, as Rust does under Python. */
const TRACED = ['.js', '.py', '.go'];

/** Which changed lines no test ran. A line that any one suite ran has run. Null where no suite could tell. */
export function summariseCoverage(
  suites: readonly Suite[],
  changed: readonly ChangedCode[],
  rates: { before: number | undefined; now: number | undefined },
): CoverageSummary | null {
  const isMeasured = suites.some(({ coverage, reach }) => coverage !== null || reach?.stretches.length);
  const readers = suites.map(fatesIn);
  const files = changed.map((file) => {
    const bySuite = readers.map((read) => read(file));
    const fateOf = (line: number): Fate | undefined => FATES.find((fate) => bySuite.some((of) => of(line) === fate));
    return { path: file.path, fates: groupBy(file.lines, fateOf) };
  });
  const amount = (fate: Fate): number => files.reduce((sum, { fates }) => sum + (fates.get(fate)?.length ?? 0), 0);
  const where = (fate: Fate): CoverageSummary['uncovered'] =>
    files.flatMap(({ path, fates }) => (fates.has(fate) ? { path, lines: rangesOf(fates.get(fate) ?? []) } : []));
  const [ran, unseen] = [amount('ran'), amount('unseen')];
  const all = ran + unseen + amount('missed');
  if (suites.length === 0 || (!isMeasured && all > 0)) return null;

  const rate = [rates.before, rates.now]
    .flatMap((share) => (share === undefined ? [] : `${(share * 100).toFixed(1)}%`))
    .join(' to ');
  const clauses = [
    rates.now !== undefined && `${rate} of lines`,
    all > 0 && `${ran} of ${count(all, 'changed line')} ran`,
    unseen > 0 && `${unseen} more may have, out of sight`,
  ];
  return {
    delta: clauses.filter(Boolean).join('; ') || 'no changed line can run',
    uncovered: where('missed'),
    ...(unseen > 0 && { unseen: where('unseen') }),
  };
}

function fatesIn({ tests, coverage, reach, isInput }: Suite): (file: ChangedCode) => (line: number) => Fate {
  const { points = [], stretches = [] } = reach ?? {};
  const hit = new Set(stretches.flatMap(({ ran }) => ran));
  const ran = groupBy(
    points.filter((_, index) => hit.has(index)),
    ({ path }) => path,
  );
  const watched = new Set(stretches.map(({ file }) => file));
  const reported = new Set(Object.keys(coverage ?? {}).map(languageOf));
  const isPartial = stretches.some((stretch) => stretch.isPartial);
  const isWhole = !isPartial && tests?.every(({ file, status }) => status === 'skipped' || watched.has(file));

  return ({ path, points: own }) => {
    if (isInput?.(path) === false) return () => 'missed';
    const report = coverage?.[path];
    const isWatched = points.some((point) => point.path === path) && stretches.length > 0;
    const language = languageOf(path);
    return (line) => {
      // A line that defines a function on loading has run only when that function has.
      const here = own.filter(({ lines }) => lines.includes(line));
      const point = here.find(({ inFunction }) => inFunction) ?? here[0];
      if (ran.get(path)?.some((one) => one.line === point?.line && one.column === point.column)) return 'ran';
      if (isWatched && isWhole && TRACED.includes(language)) return 'missed';
      if (report?.ran.includes(line)) return 'ran';
      if (isPartial) return 'unseen';
      if (report) return report.missed.includes(line) ? 'missed' : 'idle';
      // Most tools report only on the files that were loaded.
      return reported.has(language) ? 'missed' : 'unseen';
    };
  };
}

/** Tests run their own lines, so counting those would raise the rate with every test. */
export function lineRateOf(coverage: LineCoverage): number | undefined {
  const files = Object.entries(coverage).flatMap(([path, lines]) => (isOfTests(kindOf(path)) ? [] : lines));
  const ran = files.reduce((sum, file) => sum + file.ran.length, 0);
  const missed = files.reduce((sum, file) => sum + file.missed.length, 0);
  return ran + missed === 0 ? undefined : ran / (ran + missed);
}

function languageOf(path: string): string {
  return /\.[cm]?[jt]sx?$/.test(path) ? '.js' : extname(path);
}
