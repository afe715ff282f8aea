import { type MeasuredTest, type Observation, type TestResult, testId } from '../../protocol/evidence.ts';
import { surplus, unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { listSome } from '../../support/text.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { declarationOf, isAmong, mayBeIn } from '../sources/declarations.ts';
import { type Edits, pathsOf, supportEdits, type TestEdit } from '../sources/edits.ts';
import { filesOfTest, measuredTests } from './history.ts';
import { matchTests, pairDeclarations } from './match-tests.ts';

/** What fails when a name has moved to another module. */
const MISSING_NAME =
  /is not (a function|a constructor|defined)|Cannot find module|has no attribute|ImportError|ModuleNotFound/;

/** A test that passes, although its earlier version does not. */
export interface Suspect {
  test: MeasuredTest;
  /** Its earlier version's result. Null where that one's file did not load. */
  old: TestResult | null;
  failure: string;
}

/** Edits to what tests stand on that can change the result of a test which was there before. */
export function influentialSupport(edits: Edits): TestEdit[] {
  const support = supportEdits(edits).filter(({ before, preloaded }) => before !== null || preloaded);
  return unique([...support, ...edits.tests.filter(({ patches }) => patches)]);
}

/** Reads a run of the earlier tests on the new code. `tests` are today's results of the same check. */
export function findSuspects(oldRun: CheckRun, tests: readonly MeasuredTest[], edits: Edits): Suspect[] {
  const oldTests = measuredTests(oldRun);
  const successors = matchTests(oldTests, tests, edits);
  const passing = new Set(tests.filter(({ status }) => status === 'passed'));
  const earlierText = new Map([...pairDeclarations(edits)].map(([old, now]) => [now, old]));
  const wasRewritten = (test: MeasuredTest): boolean => {
    const now = declarationOf(test, edits, 'after');
    const old = now && earlierText.get(now);
    if (now !== undefined && old === undefined) return false;
    return old?.meaning !== now?.meaning || lostSetup(test, edits).length > 0;
  };

  const failed = oldTests.flatMap((old): Suspect[] => {
    const test = successors.get(old);
    if (old.status !== 'failed' || test === undefined || !passing.has(test)) return [];
    const onlyImportsMoved = MISSING_NAME.test(old.message ?? '') && !wasRewritten(test);
    return onlyImportsMoved ? [] : [{ test, old, failure: old.message ?? '' }];
  });
  // A file that no longer loads, and whose tests are as they were, has only followed a module that moved.
  const unloaded = oldRun.unloaded.flatMap(({ file, message }) =>
    [...passing]
      .filter((test) => isAmong(test.file, [file, edits.renames.get(file) ?? file]) && wasRewritten(test))
      .map((test): Suspect => ({ test, old: null, failure: message })),
  );
  return [...failed, ...unloaded];
}

/** The edited files, its own or supporting ones, in which a hook, mock, helper or snapshot was changed or removed. */
function lostSetup(test: MeasuredTest, edits: Edits): TestEdit[] {
  const present = edits.tests.flatMap(({ outlines }) => outlines.after.setup);
  return [...edits.tests.filter(({ path }) => mayBeIn(test.file, path)), ...supportEdits(edits)].filter(
    ({ outlines }) => surplus(outlines.before.setup, present, String).length > 0,
  );
}

export function expectationChanged({ test, old, failure }: Suspect, edits: Edits): Observation {
  const now = declarationOf(test, edits, 'after');
  const isRewritten = [...pairDeclarations(edits)].some(
    ([before, after]) => after === now && before.meaning !== after.meaning,
  );
  const own = filesOfTest(test, edits);
  const support = influentialSupport(edits);
  // Tests that are added to its file later must leave the fingerprint as it is.
  const standsOn = [
    ...edits.tests
      .filter(({ path }) => own.includes(path))
      .map(({ outlines }) => surplus(outlines.after.setup, outlines.before.setup, String)),
    ...support.map(({ after }) => after?.blob),
  ];
  const shown = listSome(pathsOf(support), 3);
  const cause = isRewritten || support.length === 0 ? 'Its earlier version' : `With the earlier ${shown}, it`;
  return {
    code: 'test_expectation_changed',
    subject: testId(test),
    message: `${cause} ${old === null ? 'does not load' : 'fails'} on the new code: ${failure}`,
    blocking: true,
    files: unique([...own, old?.file ?? test.file, ...pathsOf(support)]),
    fingerprint: isRewritten ? now?.meaning : digest(standsOn),
  };
}
