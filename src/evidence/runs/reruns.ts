import { type TestResult, testId } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, failuresIn } from '../checks/check-run.ts';

/** Runs the check again: these files, or the same as the first time. */
export type Rerun = (doing: string, files?: string[]) => Promise<CheckRun>;

/**
 * Tells flaky tests from failing ones. Passing alone is not enough, since a test that another one breaks does so every
 * time: it must also pass when the same tests are run together again.
 */
export async function settleFailures(
  first: CheckRun,
  suspects: readonly TestResult[],
  rerun: Rerun,
): Promise<CheckRun> {
  if (suspects.length === 0 || first.outcome !== 'failed') return first;
  const files = filesOf(suspects);
  const doing = `rerunning ${count(suspects.length, 'failure')}`;
  const hasCompany = filesOf(first.tests ?? []).length > files.length;
  let second = await rerun(doing, hasCompany ? files : undefined);
  if (passedIn(second, suspects).length === 0) return first;
  if (hasCompany && !second.whole) second = await rerun('rerunning the suite, since a failure passed alone');
  return withoutFlukes(first, second);
}

/** The second run with the first one's coverage, in which a test that passed either time has passed. */
function withoutFlukes(first: CheckRun, second: CheckRun): CheckRun {
  const recovered = passedIn(second, failuresIn(first));
  if (recovered.length === 0 || second.outcome === 'timed_out') return first;
  const relapsed = passedIn(first, failuresIn(second));
  const tests = (second.tests ?? []).map(
    (test): TestResult => (relapsed.includes(test) ? { ...test, status: 'passed', message: undefined } : test),
  );
  const onlyFlukes = relapsed.length > 0 && failuresIn({ tests }).length === 0 && second.unloaded.length === 0;
  return {
    ...second,
    coverage: first.coverage,
    reach: first.reach,
    lineRate: first.lineRate,
    ...(onlyFlukes && { outcome: 'passed', diagnostics: [] }),
    tests,
    flaky: [...recovered, ...relapsed],
  };
}

/**
 * A red result from an earlier run may have had a cause that has passed, such as a database that was down. Taken on
 * trust, it would let a new failure pass for an old one. Returns null where it cannot be confirmed.
 */
export async function confirmStored(stored: CheckRun, rerun: Rerun): Promise<CheckRun | null> {
  const reused = { ...stored, reused: true, log: undefined, flaky: [] };
  if (stored.outcome !== 'failed') return reused;
  if (stored.tests === null) return stored.diagnostics.some(({ file }) => file !== '') ? reused : null;
  const red = redIn(stored);
  if (red.length === 0) return null;
  const files = filesOf([...failuresIn(stored), ...stored.unloaded]);
  const again = await rerun('confirming the failures of the base', files);
  if (again.whole) return { ...again, coverage: stored.coverage, lineRate: stored.lineRate };
  return redIn(again).join('\n') === red.join('\n') ? reused : null;
}

function redIn(run: CheckRun): string[] {
  return [...failuresIn(run).map(testId), ...run.unloaded.map(({ file }) => file)].toSorted();
}

export function passedIn<T extends TestResult>(run: CheckRun, tests: readonly T[]): T[] {
  const passed = new Set(run.tests?.filter(({ status }) => status === 'passed').map(testId));
  return tests.filter((test) => passed.has(testId(test)));
}

export function filesOf(tests: readonly { file: string }[]): string[] {
  return unique(tests.map(({ file }) => file)).toSorted();
}
