import { type Observation, testId } from '../../protocol/evidence.ts';
import { filesOfTest, type Past } from '../past/history.ts';
import { isAmong } from '../sources/declarations.ts';
import type { ProbeContext } from './probe.ts';

/** Tests that are red, flaky or unable to load. With no past, this is the base, and nothing blocks. */
export function redTests({ tests, pasts, runs }: ProbeContext): Observation[] {
  const red = tests.filter(({ status }) => status === 'failed');
  return [
    ...red.map((test): Observation => {
      const old = test.atBase === 'failed';
      const code = old ? 'test_already_failing' : 'test_newly_failing';
      const message = test.message ?? 'It failed, and gave no reason.';
      return { code, subject: testId(test), message, blocking: !old, files: filesOfTest(test, pasts[0]?.edits) };
    }),
    ...runs
      .flatMap(({ flaky }) => flaky)
      .map((test): Observation => {
        const message = `It failed once and passed once on the same code. ${test.message ?? ''}`.trim();
        return { code: 'test_flaky', subject: testId(test), message, blocking: false, files: [test.file] };
      }),
    ...runs
      .flatMap(({ unloaded }) => unloaded)
      .map(({ file, message }): Observation => {
        const old = pasts[0] === undefined || isAmong(file, unloadedUnderPresentNames(pasts[0]));
        const told = old ? `It did not load at the base either. ${message}` : message;
        return {
          code: 'test_did_not_load',
          subject: file,
          message: pasts[0] ? told : message,
          blocking: !old,
          files: [file],
        };
      }),
  ];
}

function unloadedUnderPresentNames({ measurement, edits }: Past): string[] {
  return measurement.unloaded.map((file) => edits.renames.get(file) ?? file);
}
