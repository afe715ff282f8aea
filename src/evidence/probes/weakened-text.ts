import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { surplus, unique } from '../../support/collections.ts';
import { listSome } from '../../support/text.ts';
import type { Past } from '../past/history.ts';
import { declaredId, pairDeclarations } from '../past/match-tests.ts';
import { declarationOf, isAmong, mayBeIn } from '../sources/declarations.ts';
import type { TestEdit } from '../sources/edits.ts';
import type { DeclaredTest } from '../sources/outline.ts';
import type { ProbeContext } from './probe.ts';

/** Weakening that no result shows: the test still passes, or no runner ever listed it. */
export function weakenedText({ pasts, tests }: ProbeContext): Observation[] {
  return pasts.flatMap((past) => weakenedSince(past, tests, past === pasts[0]));
}

function weakenedSince(past: Past, tests: readonly MeasuredTest[], isBase: boolean): Observation[] {
  const { edits } = past;
  const pairs = pairDeclarations(edits);
  const results = new Map(tests.toReversed().map((test) => [declarationOf(test, edits, 'after'), test]));
  const hadResult = new Set(
    past.measurement.tests
      .filter(({ status }) => status !== 'skipped')
      .map((test) => declarationOf(test, edits, 'before')),
  );
  const observations: Observation[] = [];
  for (const edit of edits.tests) {
    const unlisted = wasUnlisted(edit, past);
    for (const old of edit.outlines.before.tests.filter((test) => unlisted || hadResult.has(test))) {
      const now = pairs.get(old);
      if (now === undefined) {
        const message = `It was written ${isBase ? 'at the base' : 'by an earlier stage'} and has been removed.`;
        if (unlisted)
          observations.push({
            code: 'test_gone',
            subject: declaredId(old),
            message,
            blocking: true,
            files: [edit.path],
          });
        continue;
      }
      const result = results.get(now);
      // A test that had a result and has none now is reported as gone.
      if (result === undefined ? !unlisted : result.status === 'skipped' && !unlisted) continue;
      const found = weakeningOf(old, now);
      const subject = result ? testId(result) : declaredId(now);
      if (found)
        observations.push({
          ...found,
          subject,
          blocking: true,
          files: unique([now.file, old.file, result?.file ?? now.file]),
        });
    }
  }
  return observations;
}

/** Its tests were meant to run, but had no results: it did not load, or its runner gives only an exit code. */
function wasUnlisted({ path }: TestEdit, { measurement }: Past): boolean {
  if (isAmong(path, measurement.unloaded)) return true;
  if (measurement.tests.some(({ file }) => mayBeIn(file, path))) return false;
  return measurement.checks.some(({ check, counts }) => counts === null && runsTests(check));
}

export function weakeningOf(
  old: DeclaredTest,
  now: DeclaredTest,
): Pick<Observation, 'code' | 'message' | 'fingerprint'> | null {
  if (now.marks.length > old.marks.length) {
    const marks = surplus(now.marks, old.marks, String).map((mark) => `\`${mark}\``);
    return {
      code: 'test_skipped',
      message: `It gained ${listSome(marks, 3)}, which can keep it from running or failing.`,
    };
  }
  // A call that is new may be to a helper that now does the asserting.
  if (old.assertions > 0 && now.assertions === 0 && now.calls.every((call) => old.calls.includes(call))) {
    const message =
      'It no longer asserts anything: its assertions were removed, cannot be reached, are caught, or always hold.';
    return { code: 'test_expectation_changed', message, fingerprint: now.meaning };
  }
  return null;
}
