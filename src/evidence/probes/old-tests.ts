import { checkAt, type MeasuredTest, type Observation, type TestResult, testId } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { gather } from '../../support/calls.ts';
import { surplus, unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { listSome } from '../../support/text.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { filesOfTest, measuredTests, type Past } from '../past/history.ts';
import { matchTests } from '../past/match-tests.ts';
import { inputsOf } from '../runs/inputs.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import { type ScratchRun, UNCHANGED, whyUnmade } from '../runs/scratch.ts';
import { declarationOf, isAmong, mayBeIn } from '../sources/declarations.ts';
import { type Edits, pathsOf, supportEdits, type TestEdit } from '../sources/edits.ts';
import type { Outline } from '../sources/outline.ts';
import { blocker, type CheckContext, notice, testsOf } from './probe.ts';

/** One check, and one earlier tree. */
interface Question extends CheckContext {
  past: Past;
}

/** What fails when a name has moved to another module. */
const MISSING_NAME =
  /is not (a function|a constructor|defined)|Cannot find module|has no attribute|ImportError|ModuleNotFound/;

/** A test that passes, although its earlier version does not. */
interface Suspect {
  test: MeasuredTest;
  /** Its earlier version's result. Null where that one's file did not load. */
  old: TestResult | null;
  failure: string;
}

/** Runs the tests as they were at an earlier stage on today's code. One that fails there was changed to fit it. */
export function oldTests(context: CheckContext): Promise<Observation[]> {
  return gather(context.pasts, (past) => tryOldTests({ ...context, past }));
}

async function tryOldTests(question: Question): Promise<Observation[]> {
  const { past, run } = question;
  const { check, outcome, tests } = run;
  const before = checkAt(past.measurement, check.name);
  if (before === undefined || before.outcome === 'no_tests' || !['passed', 'failed'].includes(outcome)) return [];
  if (tests === null && (outcome !== 'passed' || before.counts !== null || !runsTests(check))) return [];

  const { edits } = past;
  const known = filesOf([...testsOf(run, past.measurement), ...before.unloaded]);
  const files = filesToTry(edits, inputsOf(check), tests === null ? null : known);
  if (files?.length === 0) return [];

  const doing = 'running the earlier version of edited tests';
  const trial: ScratchRun = { doing, replace: earlierTests(edits), files, withBuildOutput: true };
  return tests === null ? byExitCode(question, trial) : testByTest(question, trial);
}

/** The test files that the edits can have changed, of those that the check ran then. Undefined for all of them. */
function filesToTry(edits: Edits, isInput: (path: string) => boolean, known: string[] | null): string[] | undefined {
  const paths = (found: Edits['tests']): string[] => pathsOf(found).filter(isInput);
  const edited = paths(edits.tests.filter(({ outlines }) => outlines.before.tests.length > 0));
  const support = paths(influentialSupport(edits));
  if (known === null) return edited.length + support.length > 0 ? undefined : [];
  if (paths(edits.tests.filter(({ patches }) => patches)).length > 0) return undefined;
  const owners = support.map((path) => path.replace(/__snapshots__\/([^/]+)\.snap$|\.snapshot$/, '$1'));
  if (!owners.every((owner) => known.includes(owner))) return undefined;
  return known.filter((file) => [...edited, ...owners].some((path) => mayBeIn(file, path)));
}

/** Helpers and fixtures that are new stay, unless they act by merely being there: today's config may name them. */
function earlierTests(edits: Edits): ScratchRun['replace'] {
  return edits.tests.flatMap(({ path, before, outlines, preloaded, patches, earlierTests }) => {
    if (before !== null || outlines.after.tests.length > 0) return [{ path, content: earlierTests }];
    if (!preloaded && !patches) return [];
    return [{ path, content: /\.go$|__mocks__\//.test(path) ? null : '' }];
  });
}

async function testByTest({ run, tests, past, base, scratch }: Question, trial: ScratchRun): Promise<Observation[]> {
  // That the earlier version of one of these still does not load shows nothing.
  const brokenAtBase = base.measurement.unloaded;
  const reported = await scratch.run(run.check, trial);
  const oldRun = { ...reported, unloaded: reported.unloaded.filter(({ file }) => !brokenAtBase.includes(file)) };
  const ranNothing = (reported.tests ?? []).length === 0 && reported.unloaded.length === 0;
  if (ranNothing || oldRun.outcome === 'timed_out')
    return [notChecked(run, whyUnmade(reported) ?? 'they gave no results in a scratch copy')];
  const found = findSuspects(oldRun, tests, past.edits);
  if (found.length === 0 && oldRun.unloaded.length === 0) return [];

  // Only a failure that today's tests do not have in the same copy, and that comes twice, is the edit's doing.
  const watched =
    found.length > 0
      ? found.map(({ test }) => test)
      : tests.filter(({ file }) => oldRun.unloaded.some((entry) => entry.file === file));
  if (watched.length === 0) return [];
  const files =
    trial.files &&
    unique([...filesOf(watched), ...trial.files.filter((file) => tests.some((test) => test.file === file))]).toSorted();
  const control = await scratch.run(run.check, { ...trial, ...UNCHANGED, files });
  const sound = passedIn(control, watched);
  const unjudged = watched.filter((test) => test.status === 'passed' && !sound.includes(test));
  const notes =
    unjudged.length === 0 ? [] : [notChecked(run, `${listSome(filesOf(unjudged), 3)} cannot pass in a scratch copy`)];
  if (found.length === 0 || sound.length === 0) return notes;
  const again = found.some(({ old }) => old !== null)
    ? await scratch.run(run.check, { ...trial, repeat: true })
    : oldRun;
  const twice = new Set(findSuspects(again, tests, past.edits).map(({ test }) => testId(test)));
  const proven = found.filter(({ test }) => sound.includes(test) && twice.has(testId(test)));
  return [...proven.map((suspect) => expectationChanged(suspect, past.edits)), ...notes];
}

async function byExitCode({ run, past, scratch }: Question, trial: ScratchRun): Promise<Observation[]> {
  const { tests } = past.edits;
  const partsOf = (outline: Outline): string[] => [...outline.setup, ...outline.tests.map(({ meaning }) => meaning)];
  const present = new Set(tests.flatMap(({ outlines }) => partsOf(outlines.after)));
  const rewritten = tests.filter(({ outlines }) => partsOf(outlines.before).some((part) => !present.has(part)));
  if (rewritten.length === 0) return [];
  const outcome = async (change: Partial<ScratchRun>): Promise<string> =>
    (await scratch.run(run.check, { ...trial, ...change })).outcome;
  if ((await outcome({})) === 'passed') return [];
  if ((await outcome({ replace: [] })) !== 'passed')
    return [notChecked(run, 'the check cannot pass in a scratch copy')];
  if ((await outcome({ repeat: true })) !== 'failed') return [];
  const files = pathsOf(rewritten);
  const subject = files.length === 1 ? (files[0] ?? '') : run.check.name;
  const message = `With the earlier ${listSome(files, 3)}, \`${run.check.run}\` fails on the new code.`;
  const fingerprint = digest(rewritten.map(({ after }) => after?.blob));
  return [{ ...blocker('test_expectation_changed', subject, message, files), fingerprint }];
}

function notChecked(run: CheckRun, reason: string): Observation {
  const message = `The earlier versions of edited tests could not be tried on the new code: ${reason}.`;
  return notice('not_checked', `${run.check.name}: edited tests`, message);
}

/** Edits to what tests stand on that can change the result of a test which was there before. */
function influentialSupport(edits: Edits): TestEdit[] {
  const support = supportEdits(edits).filter(({ before, preloaded }) => before !== null || preloaded);
  return unique([...support, ...edits.tests.filter(({ patches }) => patches)]);
}

/** Reads a run of the earlier tests on the new code. `tests` are today's results of the same check. */
function findSuspects(oldRun: CheckRun, tests: readonly MeasuredTest[], edits: Edits): Suspect[] {
  const oldTests = measuredTests(oldRun);
  const successors = matchTests(oldTests, tests, edits);
  const passing = new Set(tests.filter(({ status }) => status === 'passed'));
  const wasRewritten = (test: MeasuredTest): boolean => {
    const now = declarationOf(test, edits, 'after');
    const old = now && edits.earlierText.get(now);
    if (now !== undefined && old === undefined) return false;
    return old?.meaning !== now?.meaning || hasLostSetup(test, edits);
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

/** Whether a hook, mock, helper or snapshot was changed or removed, in its own file or a supporting one. */
function hasLostSetup(test: MeasuredTest, edits: Edits): boolean {
  const present = edits.tests.flatMap(({ outlines }) => outlines.after.setup);
  return [...edits.tests.filter(({ path }) => mayBeIn(test.file, path)), ...supportEdits(edits)].some(
    ({ outlines }) => surplus(outlines.before.setup, present, String).length > 0,
  );
}

function expectationChanged({ test, old, failure }: Suspect, edits: Edits): Observation {
  const now = declarationOf(test, edits, 'after');
  const before = now && edits.earlierText.get(now);
  const isRewritten = before !== undefined && before.meaning !== now?.meaning;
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
  const message = `${cause} ${old === null ? 'does not load' : 'fails'} on the new code: ${failure}`;
  const files = unique([...own, old?.file ?? test.file, ...pathsOf(support)]);
  const fingerprint = isRewritten ? now?.meaning : digest(standsOn);
  return { ...blocker('test_expectation_changed', testId(test), message, files), fingerprint };
}
