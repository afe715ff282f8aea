import { type MeasuredTest, type Observation, testId } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';
import { isAmong } from '../compare/history.ts';
import { type CheckRun, failuresIn } from '../runs/check-run.ts';
import type { Result } from '../runs/in-place.ts';
import { findLeak } from '../runs/isolation.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import type { Scratch, Trial } from '../runs/scratch.ts';
import { declarationOf } from '../sources/declarations.ts';
import type { Edits } from '../sources/edits.ts';
import { pairDeclarations } from './edited-text.ts';

export interface WithoutChangeRequest {
  result: Result;
  /** Today's tests of this check. */
  tests: readonly MeasuredTest[];
  /** Since the base. */
  edits: Edits;
  root: string;
  scratch: Scratch;
}

export interface WithoutChange {
  /** For each test that could be judged: whether it passes on the base's source. */
  verdicts: Map<MeasuredTest, boolean>;
  observations: Observation[];
}

const SHORTEST_LIMIT_MS = 3 * 60_000;

/** Runs the new and edited tests on the base's source. One that passes there does not test the change. */
export async function tryWithoutChange({
  result,
  tests,
  edits,
  root,
  scratch,
}: WithoutChangeRequest): Promise<WithoutChange> {
  const written = newOrEdited(tests, edits);
  if (edits.source.length === 0 || written.length === 0) return { verdicts: new Map(), observations: [] };
  const { check, durationMs } = result.run;
  // The bug that was fixed may be a hang, and this finding is not worth the check's whole time limit.
  const timeoutMs = Math.min(check.timeoutMs, Math.max(SHORTEST_LIMIT_MS, 5 * durationMs));
  const subject = { ...result.subject, check: { ...check, timeoutMs } };
  const trial: Trial = {
    doing: `running ${count(written.length, 'new or edited test')} without the change`,
    replace: edits.source.map(({ path, earlierSource }) => ({ path, content: earlierSource })),
    files: filesOf(written),
    withBuildOutput: false,
  };
  const run = await scratch.run(subject, trial);
  const red = failingIn(run, written, edits);
  const control =
    red.length === 0
      ? run
      : await scratch.run(subject, { ...trial, doing: 'running the same tests in a scratch copy', replace: [] });

  // A test that fails without the change has seen the copy's source, whatever else leads back to the working tree.
  const leak = await findLeak(
    subject.check,
    root,
    edits.source.map(({ path }) => path),
    await scratch.ignored(),
  );
  const passed = leak === null ? passedIn(run, written) : [];
  const green = withoutOldCases(passed, tests, edits);
  const verdicts = new Map([
    ...green.map((test) => [test, true] as const),
    ...passedIn(control, red).map((test) => [test, false] as const),
  ]);
  const observations = green.map(
    (test): Observation => ({
      code: 'test_passes_without_change',
      subject: testId(test),
      message: 'It also passes without the change to the source, so it does not show that the change works.',
      blocking: false,
      files: [test.file],
    }),
  );
  const unjudged = written.filter((test) => !verdicts.has(test) && !passed.includes(test));
  if (unjudged.length > 0) {
    const reason =
      leak ?? 'they gave no usable result in a scratch copy, which has no ignored build output and no .git';
    const message = `${count(unjudged.length, 'new or edited test')} could not be run without the change: ${reason}.`;
    observations.push({ code: 'not_checked', subject: `${subject.check.name}: new tests`, message, blocking: false });
  }
  return { verdicts, observations };
}

function failingIn(run: CheckRun, tests: readonly MeasuredTest[], edits: Edits): MeasuredTest[] {
  const failed = new Set(failuresIn(run).map(testId));
  // A new Rust module goes with its tests.
  const created = edits.source.filter(({ before }) => before === null).map(({ path }) => path);
  const unloaded = run.unloaded.map(({ file }) => file);
  return tests.filter(
    (test) => failed.has(testId(test)) || created.includes(test.file) || isAmong(test.file, unloaded),
  );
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
