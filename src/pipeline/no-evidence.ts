// A run does not begin, and does not succeed, without tests that pass. This says so, with the cause.
import type { Reason, Run } from '../chain/run.ts';
import type { CheckSummary, MeasurementSummary } from '../protocol/evidence.ts';
import { failedBeforeTests, proofOf } from '../protocol/proof.ts';
import { unique } from '../support/collections.ts';
import { count, duration, listSome, oneLine } from '../support/text.ts';

const OR_MEND_IT = 'If the task is to mend that, say so in it ("fix the failing tests"), or start it with --fix-tests.';

/** Why no agent should be paid to work from this base, unless to mend it. The first line has the cause. */
export function baseWithoutEvidence(base: MeasurementSummary): Reason | undefined {
  const proof = proofOf(base);
  if (proof.is !== 'lacking') return undefined;
  const isPartial = base.checks.some((one) => one.counts?.passed && !proof.suites.includes(one));
  const opening = `A run could verify nothing${isPartial ? ' in a part of the project' : ''}.`;
  return reasonFor(proof.suites, [...explained(opening, proof.suites, base), OR_MEND_IT]);
}

/** For a given change whose base shows nothing either. */
export function neitherHasEvidence(measured: MeasurementSummary, base: MeasurementSummary): Reason | undefined {
  const proof = proofOf(measured, base);
  if (proof.is !== 'lacking') return undefined;
  const opening = 'The tests show nothing, with the change or without it.';
  return reasonFor(proof.suites, explained(opening, proof.suites, base));
}

function explained(opening: string, suites: readonly CheckSummary[], base: MeasurementSummary): string[] {
  const advice = suites.length === 0 ? [NAME_A_CHECK] : unique(suites.map(adviceFor));
  return [[opening, ...causes(suites, base)].join(' '), ...advice];
}

/** Whether an error, of which only the text came from another process, is that refusal. */
export function isForLackOfEvidence(error: string): boolean {
  return error.includes(OR_MEND_IT);
}

/** Why a run cannot end well on its latest measurement, whatever its agents say. */
export function endWithoutEvidence({ measured, baseline, findings }: Run): Reason | undefined {
  if (measured === null || baseline === null) return undefined;
  const proof = proofOf(measured, baseline);
  if (proof.is === 'lacking')
    return reasonFor(proof.suites, ['The change is not verified by the tests.', ...causes(proof.suites, baseline)]);
  const notRun = findings.filter(({ code, resolved }) => code === 'test_not_run' && !resolved);
  if (notRun.length === 0) return undefined;
  const suites = measured.checks.filter(({ check }) => notRun.some(({ subject }) => subject === check.name));
  const lines = ['The change is not verified by all of the tests.', ...notRun.map(({ message }) => message)];
  return reasonFor(suites, lines);
}

function reasonFor(suites: readonly CheckSummary[], lines: string[]): Reason {
  const outputs = suites.flatMap(({ check, lastLines }) =>
    lastLines ? `$ ${oneLine(check.run, 200)}\n${lastLines}` : [],
  );
  const output = outputs.join('\n\n');
  return { code: 'no_evidence', message: lines.join('\n'), ...(output && { output }) };
}

function causes(suites: readonly CheckSummary[], base: MeasurementSummary): string[] {
  return suites.length > 0 ? suites.map(lackOf) : [unrunTests(base)];
}

export const NAME_A_CHECK =
  'Name the command that runs them under `checks:` in neuralrelay.yaml, or write `checks: none` to go without.';

export function unrunTests({ testFiles = [] }: MeasurementSummary): string {
  const examples = testFiles.length > 0 ? `, such as ${oneLine(listSome(testFiles, 3))}` : '';
  return `No check runs the project's tests${examples}.`;
}

export function lackOf(suite: CheckSummary): string {
  return `The check "${suite.check.name}" (${oneLine(suite.check.run, 200)}) ${whatHappened(suite)}.`;
}

export function whatHappened(suite: CheckSummary): string {
  const { check, outcome, counts, detail } = suite;
  if (outcome === 'cannot_start') return `cannot start: ${detail ?? 'no cause given'}`;
  if (outcome === 'timed_out') return `did not end within ${duration(check.timeoutMs)}`;
  if (counts?.failed) return `has no test that passes: ${count(counts.failed, 'fails', 'fail')}`;
  if (counts?.skipped && outcome === 'passed') return 'skips every test';
  if (outcome !== 'failed') return 'finds no tests';
  return goesByExitCode(suite) ? 'fails, and shows no test that passes' : 'fails before any test runs';
}

function goesByExitCode(suite: CheckSummary): boolean {
  return suite.counts === null && !failedBeforeTests(suite);
}

/** What the user can do about a check that shows nothing. */
export function adviceFor(suite: CheckSummary): string {
  const { outcome, counts } = suite;
  if (outcome === 'timed_out') {
    const waits = 'Run it by hand to see what it waits for, such as a service, a key press or a watch mode.';
    return counts?.passed ? `${waits} Only if it ends there does it need a longer \`timeout\`.` : waits;
  }
  if (outcome !== 'failed' && !counts?.skipped)
    return 'Correct the command so that it finds them, or name another under `checks:` in neuralrelay.yaml.';
  const mend = 'Put that right, or name a command that works here under `checks:` in neuralrelay.yaml.';
  return goesByExitCode(suite) ? `${mend} If some of its tests do pass, set \`junit\` on it to show which.` : mend;
}
