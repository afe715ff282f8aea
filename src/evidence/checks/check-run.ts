import type { PythonOrigin } from '../../project/copy/python.ts';
import type { CheckDetail, CheckSummary, TestResult, TestStatus } from '../../protocol/evidence.ts';
import { passesTests, suitesOf } from '../../protocol/proof.ts';
import type { LineCoverage } from '../coverage/changed-lines.ts';
import type { Reach } from '../coverage/reach.ts';

/** What one check showed on one tree. Plain data, for the cache. */
export interface CheckRun extends CheckDetail, Omit<CheckSummary, 'counts'> {
  /** Null where the results are not itemised. */
  tests: TestResult[] | null;
  /** Tests that both failed and passed, with the failure's message. In `tests` they have passed. */
  flaky: TestResult[];
  /** False where only some files were run. */
  whole: boolean;
  coverage: LineCoverage | null;
  /** Which tests ran the change, where that was watched. Ask it with `testFilesReaching`. */
  reach?: Reach;
  /** Its tests ran against a build, which was made from the source that they ran beside. */
  isOfBuild?: boolean;
  /** Set for a run in a scratch copy, where Python had to be led away from the working tree. */
  pythonOrigin?: PythonOrigin;
}

export function checkSummaryOf({ check, outcome, tests, durationMs, detail, log, lastLines }: CheckRun): CheckSummary {
  const amount = (wanted: TestStatus): number => (tests ?? []).filter(({ status }) => status === wanted).length;
  const counts = tests && { passed: amount('passed'), failed: amount('failed'), skipped: amount('skipped') };
  const summary = { check, outcome, counts, durationMs, detail, log };
  return passesTests(summary) ? summary : { ...summary, lastLines };
}

/** Tests of which none passed. The likeliest cause is outside the tree, so such a result is not one to keep. */
export function showsNothing(run: CheckRun): boolean {
  if (run.outcome === 'no_tests' || run.outcome === 'cannot_start') return false;
  const summary = checkSummaryOf(run);
  return suitesOf([summary], false).length > 0 && !passesTests(summary);
}

export function detailOf(run: CheckRun): CheckDetail {
  const { exitCode, unloaded, incomplete, diagnostics, errorsInAll, lineRate, takesCoverage, reused } = run;
  return { exitCode, unloaded, incomplete, diagnostics, errorsInAll, lineRate, takesCoverage, reused };
}

export function failuresIn({ tests }: Pick<CheckRun, 'tests'>): TestResult[] {
  return (tests ?? []).filter(({ status }) => status === 'failed');
}

export function hasRedTests({ tests, unloaded }: Pick<CheckRun, 'tests' | 'unloaded'>): boolean {
  return unloaded.length > 0 || failuresIn({ tests }).length > 0;
}
