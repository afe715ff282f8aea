import { isCode } from '../../project/files.ts';
import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, failuresIn } from '../checks/check-run.ts';
import type { Past } from '../past/history.ts';
import { newOrEdited } from '../past/match-tests.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import { findLeak, type ScratchRun, whyUnmade } from '../runs/scratch.ts';
import { declarationOf, isAmong } from '../sources/declarations.ts';
import { pathsOf, type TestEdit } from '../sources/edits.ts';
import { missingCodeOf } from '../sources/missing-code.ts';
import { type CheckContext, notice, passingInCopy } from './probe.ts';

const SHORTEST_LIMIT_MS = 3 * 60_000;

/**
 * Runs the new and edited tests on the base's source. One that passes there does not test the change. Each that could
 * be judged is marked with `passesWithoutChange`.
 */
export async function withoutChange(context: CheckContext): Promise<Observation[]> {
  const { run, tests, base, pasts } = context;
  const { edits } = base;
  const last = pasts.at(-1) ?? base;
  const written = edits.source.length === 0 ? [] : newOrEdited(tests, edits);
  const standing = standingVerdicts(written, last);
  for (const [old, test] of last.successors) if (old.noticesChange && standing.has(test)) test.noticesChange = true;
  const untried = written.filter((test) => !standing.has(test));
  const { passed, failed, obstacle } =
    untried.length === 0 ? { passed: [], failed: [], obstacle: null } : await runWithoutChange(untried, context);
  // One whose helper was edited may now fail without the change. If it passes, that is no news: nobody wrote it for this.
  const touched = new Set(newOrEdited(tests, edits, undefined, 'written'));
  for (const [test, passes] of standing) test.passesWithoutChange = passes;
  for (const test of withoutOldCases(passed, context)) if (touched.has(test)) test.passesWithoutChange = true;
  for (const test of failed) test.passesWithoutChange = false;
  const idle = 'It also passes without the change to the source, so it does not show that the change works.';
  const observations = written
    .filter((test) => test.passesWithoutChange)
    .map((test) => notice('test_passes_without_change', testId(test), idle, [test.file]));
  const unjudged = untried.filter((test) => touched.has(test) && !passed.includes(test) && !failed.includes(test));
  if (unjudged.length > 0) {
    const reason =
      obstacle ??
      'they gave no usable result in a scratch copy, which has no .git, and no ignored build output unless a `build` script makes it';
    const message = `${count(unjudged.length, 'new or edited test')} could not be run without the change: ${reason}.`;
    observations.push(notice('not_checked', `${run.check.name}: new tests`, message));
  }
  return observations;
}

/**
 * The last stage's verdicts on tests that would be run on the same files again. Edits to the source make no
 * difference, since the trial takes them all back.
 */
function standingVerdicts(written: readonly MeasuredTest[], last: Past): Map<MeasuredTest, boolean> {
  const { edits, successors, changedByOthers } = last;
  const standsAlone = ({ before, outlines, preloaded, patches }: TestEdit): boolean =>
    before === null && outlines.after.tests.length > 0 && !preloaded && !patches;
  const isStill = edits.config.length === 0 && edits.tests.every(standsAlone) && ![...changedByOthers].some(isCode);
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
  context: CheckContext,
): Promise<{ passed: MeasuredTest[]; failed: MeasuredTest[]; obstacle: string | null }> {
  const { base, scratch } = context;
  const doing = `running ${count(tests.length, 'test')} without the change`;
  const run = await onEarlierSource(tests, context, { doing });

  const { plain, doubtful } = await sortFailures(run, tests, context);
  const confirmed = await passingInCopy(doubtful, hurried(context.run), scratch);
  // A test that fails without the change has seen the copy's source, whatever else leads back to the working tree.
  const failed = [...plain, ...confirmed];
  const ranAndFailed = new Set(failuresIn(run).map(testId));
  for (const test of confirmed) if (ranAndFailed.has(testId(test))) test.noticesChange = true;
  const leak = whyUnmade(run) ?? findLeak(run, pathsOf(base.edits.source), await scratch.ignored());
  const passed = leak === null ? passedIn(run, tests).filter((test) => !failed.includes(test)) : [];
  // As in `jest a && jest b`, where the failures that were hoped for keep the second runner from starting.
  const endedEarly = failed.length > 0 && run.incomplete !== undefined;
  const obstacle = leak ?? (endedEarly ? 'the check ends at its first failure, before it reaches them' : null);
  return { passed, failed, obstacle };
}

/** Runs the files of these tests with the source as it was at the base, and whatever else is to be replaced. */
export function onEarlierSource(
  tests: readonly MeasuredTest[],
  { run, base, scratch }: CheckContext,
  { doing, replace = [] }: Pick<ScratchRun, 'doing' | 'replace'>,
): Promise<CheckRun> {
  const source = base.edits.source
    .filter(({ path }) => !replace.some((other) => other.path === path))
    .map(({ path, earlierSource }) => ({ path, content: earlierSource }));
  const trial = { doing, replace: [...source, ...replace], files: filesOf(tests) };
  return scratch.run(hurried(run), { ...trial, buildsRegardless: true });
}

/** The bug that was fixed may be a hang, and no trial is worth the check's whole time limit. */
export function hurried({ check, durationMs }: CheckRun): Check {
  return { ...check, timeoutMs: Math.min(check.timeoutMs, Math.max(SHORTEST_LIMIT_MS, 5 * durationMs)) };
}

/** The tests that plainly lack what the change adds, and those that may have failed only for being in a copy. */
async function sortFailures(
  run: CheckRun,
  tests: readonly MeasuredTest[],
  { base, read }: CheckContext,
): Promise<{ plain: MeasuredTest[]; doubtful: MeasuredTest[] }> {
  const { source } = base.edits;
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
function withoutOldCases(passed: readonly MeasuredTest[], { tests, base }: CheckContext): MeasuredTest[] {
  const { edits } = base;
  const grown = new Set(
    tests.filter(({ atBase }) => atBase === null).flatMap((test) => declarationOf(test, edits, 'after') ?? []),
  );
  return passed.filter((test) => {
    const declared = declarationOf(test, edits, 'after');
    return test.atBase === null || declared === undefined || !grown.has(declared);
  });
}
