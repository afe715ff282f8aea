import { basename } from 'node:path';
import type { PythonOrigin } from '../../project/copy/python-detour.ts';
import { isOfTests, kindOf } from '../../project/files.ts';
import type { CheckDetail, CheckOutcome, CheckSummary, TestResult, TestStatus } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { passesTests, suitesOf } from '../../protocol/proof.ts';
import type { LineCoverage } from '../coverage/changed-lines.ts';
import { lastLinesOf, readDiagnostics, readErrorsInAll, readFailureReasons } from './diagnostics.ts';
import { type CheckRequest, runCheck } from './run-check.ts';

/** What one check showed on one tree. Plain data, for the cache. */
export interface CheckRun extends CheckDetail {
  check: Check;
  outcome: CheckOutcome;
  durationMs: number;
  detail?: string;
  log?: string;
  lastLines?: string;
  tests: TestResult[] | null;
  /** Tests that both failed and passed, with the failure's message. In `tests` they have passed. */
  flaky: TestResult[];
  /** False where only some files were run. */
  whole: boolean;
  coverage: LineCoverage | null;
  /** Set for a run in a scratch copy, where Python had to be led away from the working tree. */
  pythonOrigin?: PythonOrigin;
}

export async function performCheck(request: CheckRequest): Promise<CheckRun> {
  const { check, root } = request;
  const { outcome, exitCode, durationMs, detail, unloaded, incomplete, output, partial, ...result } =
    await runCheck(request);
  // A run that was cut off says nothing about the tree, and must not be stored as if it did.
  request.signal.throwIfAborted();
  const tests = outcome === 'no_tests' ? [] : result.tests;
  const coverage = result.coverage && toLineCoverage(result.coverage);
  const place = { root, cwd: check.cwd };
  const read = (): CheckDetail['diagnostics'] =>
    tests === null
      ? readDiagnostics(output, place)
      : readFailureReasons(output, place, new Set(tests.map(({ title }) => title)));
  return {
    check,
    outcome,
    exitCode,
    durationMs,
    detail,
    tests,
    unloaded,
    incomplete,
    coverage,
    log: basename(request.logFile),
    lastLines: lastLinesOf(output, [...unloaded, ...failuresIn({ tests })][0]),
    flaky: [],
    whole: !partial,
    diagnostics: outcome === 'failed' ? read() : [],
    errorsInAll: readErrorsInAll(output),
    lineRate: coverage ? lineRate(coverage) : undefined,
  };
}

function toLineCoverage(hits: Map<string, Map<number, number>>): LineCoverage {
  const files = [...hits].map(([path, times]) => {
    const lines = [...times.keys()];
    return [
      path,
      { ran: lines.filter((line) => times.get(line) !== 0), missed: lines.filter((line) => times.get(line) === 0) },
    ] as const;
  });
  return Object.fromEntries(files);
}

/** Tests run their own lines, so counting those would raise the rate with every test. */
function lineRate(coverage: LineCoverage): number | undefined {
  const files = Object.entries(coverage).flatMap(([path, lines]) => (isOfTests(kindOf(path)) ? [] : lines));
  const ran = files.reduce((sum, file) => sum + file.ran.length, 0);
  const missed = files.reduce((sum, file) => sum + file.missed.length, 0);
  return ran + missed === 0 ? undefined : ran / (ran + missed);
}

export function checkSummaryOf({ check, outcome, tests, durationMs, detail, log, lastLines }: CheckRun): CheckSummary {
  const amount = (wanted: TestStatus): number => (tests ?? []).filter(({ status }) => status === wanted).length;
  const counts = tests && { passed: amount('passed'), failed: amount('failed'), skipped: amount('skipped') };
  const summary = { check, outcome, counts, durationMs, detail, log };
  return passesTests(summary) ? summary : { ...summary, lastLines };
}

/** Tests of which none passed. The likeliest cause is outside the tree, so such a result is not one to keep. */
export function showsNothing(run: CheckRun): boolean {
  const summary = checkSummaryOf(run);
  return (
    suitesOf([summary], false).length > 0 &&
    !['no_tests', 'cannot_start'].includes(run.outcome) &&
    !passesTests(summary)
  );
}

export function detailOf({
  exitCode,
  unloaded,
  incomplete,
  diagnostics,
  errorsInAll,
  lineRate,
  reused,
}: CheckRun): CheckDetail {
  return { exitCode, unloaded, incomplete, diagnostics, errorsInAll, lineRate, reused };
}

export function failuresIn({ tests }: Pick<CheckRun, 'tests'>): TestResult[] {
  return (tests ?? []).filter(({ status }) => status === 'failed');
}

export function hasRedTests({ tests, unloaded }: Pick<CheckRun, 'tests' | 'unloaded'>): boolean {
  return unloaded.length > 0 || (tests ?? []).some(({ status }) => status === 'failed');
}
