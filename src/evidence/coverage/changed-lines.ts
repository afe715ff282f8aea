import { extname } from 'node:path';
import { isOfTests, kindOf } from '../../project/files.ts';
import { rangesOf, readPatch } from '../../project/hunks.ts';
import type { CoverageSummary } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';

/** For each file, the lines that can run: those that did, and those that did not. */
export type LineCoverage = Record<string, { ran: number[]; missed: number[] }>;

interface PatchedFile {
  path: string;
  /** Its hunks. */
  text: string;
}

const HAS_A_FUNCTION = /\b(function|def|func|fn|class)\b|=> ?[{(]/;
const NOTHING_TO_RUN = /^\s*([)\]};,]*|(\/\/|\/?\*|#|import\b|package\b).*)$/;

/** Which changed lines no test ran. A line that any one check ran has run. */
export function summariseCoverage(
  reports: readonly LineCoverage[],
  changed: readonly PatchedFile[],
  rates: { before: number | undefined; now: number | undefined },
): CoverageSummary {
  const languages = new Set(reports.flatMap((report) => Object.keys(report).map(languageOf)));
  const files = changed
    .filter(({ path }) => languages.has(languageOf(path)) && !path.endsWith('.d.ts'))
    .map((file) => ({ path: file.path, ...linesOf(file, reports) }));
  const ran = files.reduce((sum, file) => sum + file.ran, 0);
  const all = files.reduce((sum, file) => sum + file.ran + file.missed.length, 0);
  const rate = [rates.before, rates.now]
    .flatMap((share) => (share === undefined ? [] : `${(share * 100).toFixed(1)}%`))
    .join(' to ');
  const clauses = [
    rates.now !== undefined && `${rate} of lines`,
    all > 0 && `${ran} of ${count(all, 'changed line')} ran`,
  ];
  return {
    delta: clauses.filter(Boolean).join('; ') || 'no changed line can run',
    uncovered: files
      .filter(({ missed }) => missed.length > 0)
      .map(({ path, missed }) => ({ path, lines: rangesOf(missed) })),
  };
}

/** Tests run their own lines, so counting those would raise the rate with every test. */
export function lineRateOf(coverage: LineCoverage): number | undefined {
  const files = Object.entries(coverage).flatMap(([path, lines]) => (isOfTests(kindOf(path)) ? [] : lines));
  const ran = files.reduce((sum, file) => sum + file.ran.length, 0);
  const missed = files.reduce((sum, file) => sum + file.missed.length, 0);
  return ran + missed === 0 ? undefined : ran / (ran + missed);
}

function linesOf({ path, text: patch }: PatchedFile, all: readonly LineCoverage[]): { ran: number; missed: number[] } {
  const { added } = readPatch(patch).marks;
  const reports = all.flatMap((report) => report[path] ?? []);
  const code = [...added].filter(([, text]) => !NOTHING_TO_RUN.test(text)).map(([line]) => line);
  // Most runners report only on the files that were loaded. One that was not, and has no function, may be all types.
  if (reports.length === 0) return { ran: 0, missed: HAS_A_FUNCTION.test([...added.values()].join('\n')) ? code : [] };
  const ran = new Set(reports.flatMap((report) => report.ran));
  const missed = new Set(reports.flatMap((report) => report.missed));
  return {
    ran: code.filter((line) => ran.has(line)).length,
    missed: code.filter((line) => missed.has(line) && !ran.has(line)),
  };
}

function languageOf(path: string): string {
  return /\.[cm]?[jt]sx?$/.test(path) ? '.js' : extname(path);
}
