import { type MeasuredTest, type Observation, type TestResult, testId } from '../../protocol/evidence.ts';
import { filesOfTest, type Past } from '../past/history.ts';
import { isAmong } from '../sources/declarations.ts';
import { blocker, notice, type TreeContext } from './probe.ts';

/** Tests that are red, flaky or unable to load. With no `base`, this is the base, and nothing blocks. */
export function redTests({ tests, base, runs }: TreeContext): Observation[] {
  const red = (test: MeasuredTest): Observation => {
    const message = test.message ?? 'It failed, and gave no reason.';
    const files = filesOfTest(test, base?.edits);
    if (test.atBase === 'failed') return notice('test_already_failing', testId(test), message, files);
    return blocker('test_newly_failing', testId(test), message, files);
  };
  return [
    ...tests.filter(({ status }) => status === 'failed').map(red),
    ...runs.flatMap(({ flaky }) => flaky).map(flakyTest),
    ...runs.flatMap(({ unloaded }) => unloaded).map(({ file, message }) => unloadedFile(file, message, base)),
  ];
}

function flakyTest(test: TestResult): Observation {
  const message = `It failed once and passed once on the same code. ${test.message ?? ''}`.trim();
  return notice('test_flaky', testId(test), message, [test.file]);
}

function unloadedFile(file: string, message: string, base: Past | undefined): Observation {
  if (base === undefined) return notice('test_did_not_load', file, message, [file]);
  const underPresentNames = base.measurement.unloaded.map((old) => base.edits.renames.get(old) ?? old);
  if (!isAmong(file, underPresentNames)) return blocker('test_did_not_load', file, message, [file]);
  return notice('test_did_not_load', file, `It did not load at the base either. ${message}`, [file]);
}
