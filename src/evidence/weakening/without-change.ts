import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { isCodeFile } from '../../protocol/file-kinds.ts';
import { count } from '../../support/text.ts';
import { isAmong, type Past } from '../compare/history.ts';
import { type CheckRun, failuresIn } from '../runs/check-run.ts';
import type { Result } from '../runs/in-place.ts';
import { findLeak, whyUnmade } from '../runs/isolation.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import type { Scratch } from '../runs/scratch.ts';
import { declarationOf } from '../sources/declarations.ts';
import type { Edits, ReadText, TestEdit } from '../sources/edits.ts';
import { pairDeclarations } from './edited-text.ts';
import { missingCodeOf } from './missing-code.ts';

export interface WithoutChangeRequest {
  result: Result;
  /** Today's tests of this check. */
  tests: readonly MeasuredTest[];
  /** Since the base. */
  edits: Edits;
  /** The last accepted stage, or else the base. */
  last: Past | undefined;
  read: ReadText;
  scratch: Scratch;
}

export interface WithoutChange {
  /** For each test that could be judged: whether it passes on the base's source. */
  verdicts: Map<MeasuredTest, boolean>;
  observations: Observation[];
}

const SHORTEST_LIMIT_MS = 3 * 60_000;

/** Runs the new and edited tests on the base's source. One that passes there does not test the change. */
export async function tryWithoutChange(request: WithoutChangeRequest): Promise<WithoutChange> {
  const { result, tests, edits, last } = request;
  const written = edits.source.length === 0 ? [] : newOrEdited(tests, edits);
  const standing = last ? standingVerdicts(written, last) : new Map<MeasuredTest, boolean>();
  const untried = written.filter((test) => !standing.has(test));
  const { passed, failed, obstacle } =
    untried.length === 0 ? { passed: [], failed: [], obstacle: null } : await runWithoutChange(untried, request);
  const verdicts = new Map([
    ...standing,
    ...withoutOldCases(passed, tests, edits).map((test) => [test, true] as const),
    ...failed.map((test) => [test, false] as const),
  ]);
  const observations = written
    .filter((test) => verdicts.get(test) === true)
    .map(
      (test): Observation => ({
        code: 'test_passes_without_change',
        subject: testId(test),
        message: 'It also passes without the change to the source, so it does not show that the change works.',
        blocking: false,
        files: [test.file],
      }),
    );
  const unjudged = untried.length - passed.length - failed.length;
  if (unjudged > 0) {
    const reason =
      obstacle ?? 'they gave no usable result in a scratch copy, which has no ignored build output and no .git';
    const message = `${count(unjudged, 'new or edited test')} could not be run without the change: ${reason}.`;
    const subject = `${result.run.check.name}: new tests`;
    observations.push({ code: 'not_checked', subject, message, blocking: false });
  }
  return { verdicts, observations };
}

/**
 * The last stage's verdicts on tests that would be run on the same files again. Edits to the source make no
 * difference, since the trial takes them all back.
 */
function standingVerdicts(written: readonly MeasuredTest[], last: Past): Map<MeasuredTest, boolean> {
  const { edits, successors, changedByOthers } = last;
  const standsAlone = ({ before, outlines, preloaded, patches }: TestEdit): boolean =>
    before === null && outlines.after.tests.length > 0 && !preloaded && !patches;
  const isStill = edits.config.length === 0 && edits.tests.every(standsAlone) && ![...changedByOthers].some(isCodeFile);
  const wanted = new Set(isStill ? written : []);
  return new Map(
    [...successors].flatMap(([{ passesWithoutChange }, test]) =>
      wanted.has(test) && passesWithoutChange !== undefined ? [[test, passesWithoutChange] as const] : [],
    ),
  );
}

/** A test is in neither list where the copy could not tell. */
async function runWithoutChange(
  tests: readonly MeasuredTest[],
  { result, edits, read, scratch }: WithoutChangeRequest,
): Promise<{ passed: MeasuredTest[]; failed: MeasuredTest[]; obstacle: string | null }> {
  const { check, durationMs } = result.run;
  // The bug that was fixed may be a hang, and this finding is not worth the check's whole time limit.
  const timeoutMs = Math.min(check.timeoutMs, Math.max(SHORTEST_LIMIT_MS, 5 * durationMs));
  const subject = { ...result.subject, check: { ...check, timeoutMs } };
  const run = await scratch.run(subject, {
    doing: `running ${count(tests.length, 'new or edited test')} without the change`,
    replace: edits.source.map(({ path, earlierSource }) => ({ path, content: earlierSource })),
    files: filesOf(tests),
    withBuildOutput: false,
  });

  const { plain, doubtful } = await sortFailures(run, tests, edits, read);
  const control =
    doubtful.length === 0
      ? run
      : await scratch.run(subject, {
          doing: 'running the same tests in a scratch copy',
          replace: [],
          files: filesOf(doubtful),
          withBuildOutput: false,
        });
  // A test that fails without the change has seen the copy's source, whatever else leads back to the working tree.
  const failed = [...plain, ...passedIn(control, doubtful)];
  const source = edits.source.map(({ path }) => path);
  const leak = whyUnmade(run) ?? findLeak(run, source, await scratch.ignored());
  const passed = leak === null ? passedIn(run, tests).filter((test) => !failed.includes(test)) : [];
  // As in `jest a && jest b`, where the failures that were hoped for keep the second runner from starting.
  const endedEarly = failed.length > 0 && run.incomplete !== undefined;
  const obstacle = leak ?? (endedEarly ? 'the check ends at its first failure, before it reaches them' : null);
  return { passed, failed, obstacle };
}

/** The tests that plainly lack what the change adds, and those that may have failed only for being in a copy. */
async function sortFailures(
  run: CheckRun,
  tests: readonly MeasuredTest[],
  { source }: Edits,
  read: ReadText,
): Promise<{ plain: MeasuredTest[]; doubtful: MeasuredTest[] }> {
  const failures = new Map(failuresIn(run).map((test) => [testId(test), test]));
  const namesMissingCode = missingCodeOf(source, read);
  const plain: MeasuredTest[] = [];
  const doubtful: MeasuredTest[] = [];
  for (const test of tests) {
    const failure = failures.get(testId(test)) ?? run.unloaded.find(({ file }) => isAmong(test.file, [file]));
    // A new Rust module goes with its tests.
    const isInNewSource = source.some(({ path, before }) => path === test.file && before === null);
    if (isInNewSource || (failure && (await namesMissingCode(failure)))) plain.push(test);
    else if (failure) doubtful.push(test);
  }
  return { plain, doubtful };
}

/** A case added to a table edits the text of them all, but nobody wrote the others for this change. */
function withoutOldCases(
  passed: readonly MeasuredTest[],
  tests: readonly MeasuredTest[],
  edits: Edits,
): MeasuredTest[] {
  const grown = new Set(
    tests.filter(({ atBase }) => atBase === null).flatMap((test) => declarationOf(test, edits, 'after') ?? []),
  );
  return passed.filter((test) => {
    const declared = declarationOf(test, edits, 'after');
    return test.atBase === null || declared === undefined || !grown.has(declared);
  });
}

function newOrEdited(tests: readonly MeasuredTest[], edits: Edits): MeasuredTest[] {
  const unchanged = new Set(
    [...pairDeclarations(edits)].filter(([old, now]) => old.meaning === now.meaning).map(([, now]) => now),
  );
  return tests.filter((test) => {
    if (test.status !== 'passed') return false;
    const declared = declarationOf(test, edits, 'after');
    return test.atBase === null || (declared !== undefined && !unchanged.has(declared));
  });
}
