// Whether a measurement holds evidence. The base, the end of a run and `doctor` all go by this.
import type { CheckSummary, MeasurementSummary } from './evidence.ts';
import type { Check } from './plan.ts';

const TEST_NAME = /(^|[^a-z])(tests?|specs?|unit|e2e|integration|pytest|vitest|jest)($|[^a-z])/i;
const LINT_NAME = /lint|type|format|build|vet|clippy/i;
const TEST_COMMAND =
  /^\S+ (run )?test\b|\b(pytest|unittest|rspec|phpunit|ctest|jest|vitest|mocha|ava|tox|nox|nextest)\b|(playwright|manage\.py) test\b|--test\b/;

export type Proof =
  | { is: 'held' }
  /** The project has no tests, or its config asks for none. */
  | { is: 'untested' }
  /** `suites` are the checks at fault. With none, no check runs the project's tests. */
  | { is: 'lacking'; suites: CheckSummary[] };

export function runsTests({ name, run, junit }: Check): boolean {
  return junit !== undefined || (!LINT_NAME.test(name) && (TEST_NAME.test(name) || TEST_COMMAND.test(run)));
}

export function mayRunTests(check: Check): boolean {
  return runsTests(check) || !LINT_NAME.test(check.name);
}

/** How the `detail` of a check begins that failed before its tests. Journals hold it, so the words must stay. */
export const NONE_RAN = 'None of its tests ran';

/** Whether its command names a test runner, and failed before that had run anything. */
export function failedBeforeTests({ detail }: CheckSummary): boolean {
  return detail?.startsWith(NONE_RAN) ?? false;
}

/** Where results are not itemised, the exit code is all there is. A run that never ended vouches for nothing. */
export function passesTests({ outcome, counts }: Pick<CheckSummary, 'outcome' | 'counts'>): boolean {
  if (outcome === 'timed_out') return false;
  return counts === null ? outcome === 'passed' : counts.passed > 0;
}

/** The checks that run tests. Where the project has some and no check plainly runs them, any but a linter may. */
export function suitesOf(checks: readonly CheckSummary[], hasTests: boolean): CheckSummary[] {
  const plain = checks.filter((one) => one.counts !== null || runsTests(one.check) || failedBeforeTests(one));
  return plain.length > 0 || !hasTests ? plain : checks.filter(({ check }) => mayRunTests(check));
}

/**
 * A suite that fails with no test passed is not made up for by a healthy one: the change may lie in its half of the
 * project. One that is only empty or skipped is, since that is how its authors meant it.
 */
export function proofOf(measured: MeasurementSummary, base: MeasurementSummary = measured): Proof {
  const hasTests = measured === base ? Boolean(base.testFiles?.length) : proofOf(base).is !== 'untested';
  const suites = suitesOf(measured.checks, hasTests);
  const dead = suites.filter((suite) => !passesTests(suite) && !['passed', 'no_tests'].includes(suite.outcome));
  if (dead.length > 0) return { is: 'lacking', suites: dead };
  if (suites.some(passesTests)) return { is: 'held' };
  return hasTests || suites.some(({ counts }) => counts?.skipped) ? { is: 'lacking', suites } : { is: 'untested' };
}
