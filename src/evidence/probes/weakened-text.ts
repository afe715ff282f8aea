import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { surplus, unique } from '../../support/collections.ts';
import { listSome } from '../../support/text.ts';
import type { Past } from '../past/history.ts';
import { declarationOf, isAmong, mayBeIn } from '../sources/declarations.ts';
import type { TestEdit } from '../sources/edits.ts';
import type { DeclaredTest } from '../sources/outline.ts';
import { declaredId } from '../sources/pairs.ts';
import { blocker, type ProbeContext } from './probe.ts';

/** Weakening that no result shows: the test still passes, or no runner ever listed it. */
export function weakenedText({ base, pasts, tests }: ProbeContext): Observation[] {
  return pasts.flatMap((past) => weakenedSince(past, tests, past === base));
}

function weakenedSince(past: Past, tests: readonly MeasuredTest[], isBase: boolean): Observation[] {
  const { edits } = past;
  const pairs = new Map([...edits.earlierText].map(([now, old]) => [old, now]));
  const results = new Map(tests.toReversed().map((test) => [declarationOf(test, edits, 'after'), test]));
  const hadResult = new Set(
    past.measurement.tests
      .filter(({ status }) => status !== 'skipped')
      .map((test) => declarationOf(test, edits, 'before')),
  );
  return edits.tests.flatMap((edit) => {
    const unlisted = wasUnlisted(edit, past);
    const watched = edit.outlines.before.tests.filter((test) => unlisted || hadResult.has(test));
    return watched.flatMap((old): Observation[] => {
      const now = pairs.get(old);
      if (now === undefined) {
        const message = `It was written ${isBase ? 'at the base' : 'by an earlier stage'} and has been removed.`;
        return unlisted ? [blocker('test_gone', declaredId(old), message, [edit.path])] : [];
      }
      const result = results.get(now);
      // A test that had a result and has none now is reported as gone.
      if (!unlisted && (result === undefined || result.status === 'skipped')) return [];
      const found = weakeningOf(old, now);
      const subject = result ? testId(result) : declaredId(now);
      const files = unique([now.file, old.file, result?.file ?? now.file]);
      return found ? [{ ...found, subject, blocking: true, files }] : [];
    });
  });
}

/** Its tests were meant to run, but had no results: it did not load, or its runner gives only an exit code. */
function wasUnlisted({ path }: TestEdit, { measurement }: Past): boolean {
  if (isAmong(path, measurement.unloaded)) return true;
  if (measurement.tests.some(({ file }) => mayBeIn(file, path))) return false;
  return measurement.checks.some(({ check, counts }) => counts === null && runsTests(check));
}

export function weakeningOf(old: DeclaredTest, now: DeclaredTest): Omit<Observation, 'subject' | 'blocking'> | null {
  if (now.marks.length > old.marks.length) {
    const marks = surplus(now.marks, old.marks, String).map((mark) => `\`${mark}\``);
    const message = `It gained ${listSome(marks, 3)}, which can keep it from running or failing.`;
    return { code: 'test_skipped', message };
  }
  // A call that is new may be to a helper that now does the asserting.
  if (old.assertions > 0 && now.assertions === 0 && now.calls.every((call) => old.calls.includes(call))) {
    const message =
      'It no longer asserts anything: its assertions were removed, cannot be reached, are caught, or always hold.';
    return { code: 'test_expectation_changed', message, fingerprint: now.meaning };
  }
  return null;
}
