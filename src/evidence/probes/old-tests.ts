import { checkAt, type Observation, testId } from '../../protocol/evidence.ts';
import { runsTests } from '../../protocol/proof.ts';
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { listSome } from '../../support/text.ts';
import type { CheckRun } from '../checks/check-run.ts';
import type { Past } from '../past/history.ts';
import { expectationChanged, findSuspects, influentialSupport } from '../past/old-expectations.ts';
import { inputsOf } from '../runs/inputs.ts';
import { whyUnmade } from '../runs/isolation.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import { type ScratchRun, UNCHANGED } from '../runs/scratch.ts';
import { mayBeIn } from '../sources/declarations.ts';
import { type Edits, pathsOf } from '../sources/edits.ts';
import type { Outline } from '../sources/outline.ts';
import { blocker, notice, type ProbeContext, testsOf } from './probe.ts';

/** One check, and one earlier tree. `tests` are those of this check alone. */
interface Question extends ProbeContext {
  run: CheckRun;
  past: Past;
}

/** Runs the tests as they were at an earlier stage on today's code. One that fails there was changed to fit it. */
export async function oldTests(context: ProbeContext): Promise<Observation[]> {
  const observations: Observation[] = [];
  for (const past of context.pasts) {
    for (const run of context.runs)
      observations.push(...(await tryOldTests({ ...context, past, run, tests: testsOf(run, context) })));
  }
  return observations;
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

async function testByTest({ run, tests, past, pasts, scratch }: Question, trial: ScratchRun): Promise<Observation[]> {
  // That the earlier version of one of these still does not load shows nothing.
  const brokenAtBase = pasts[0]?.measurement.unloaded ?? [];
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
