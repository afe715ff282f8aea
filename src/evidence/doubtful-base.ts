import { listsPackages } from '../project/files.ts';
import {
  checkAt,
  type Diagnostic,
  type MeasuredCheck,
  type MeasuredTest,
  type Measurement,
  testId,
} from '../protocol/evidence.ts';
import { type CheckRun, failuresIn } from './checks/check-run.ts';
import type { TestHistory } from './past/history.ts';
import { checkFindings } from './probes/failed-checks.ts';
import { filesOf } from './runs/reruns.ts';
import { findLeak, type Scratch } from './runs/scratch.ts';
import { pathsOf } from './sources/edits.ts';

/**
 * The base's measurement, corrected where it would make an old failure look new: it came from the cache and the world
 * has changed since, or its run ended before it reached a test. What fails in the very same way in a copy of the base's
 * tree was already failing.
 */
export async function correctedBase(
  { base, tests }: TestHistory,
  runs: readonly CheckRun[],
  scratch: Scratch,
): Promise<Measurement> {
  const { edits } = base;
  let { measurement } = base;
  // The copy has today's packages, so it would blame the base for an upgrade that breaks something.
  if (edits.config.some(({ path }) => listsPackages(path))) return measurement;
  const edited = new Set(pathsOf(edits.tests));
  for (const run of runs) {
    const { check } = run;
    const before = checkAt(measurement, check.name);
    if (before === undefined || run.outcome !== 'failed') continue;
    const isDoubtful = ({ file, atBase }: MeasuredTest): boolean =>
      atBase === null
        ? before.outcome !== 'passed' && !edited.has(file)
        : atBase === 'passed' && before.reused === true;
    const red = tests.filter((test) => test.check === check.name && test.status === 'failed' && isDoubtful(test));
    const failsAsAWhole = checkFindings(run, before, edits.renames).some(({ blocking }) => blocking);
    const doubtsLint =
      before.reused === true && failsAsAWhole && run.tests === null && run.diagnostics.some(({ file }) => file !== '');
    if (red.length === 0 && !doubtsLint) continue;

    const doing = 'looking for the same failure at the base';
    const files = doubtsLint ? undefined : filesOf(red);
    const again = await scratch.run(check, { tree: measurement.tree, doing, files });
    if (findLeak(again, pathsOf(edits.source), await scratch.ignored())) continue;
    const messages = new Map(failuresIn(again).map((test) => [testId(test), gist(test.message)]));
    const same = red.filter((test) => messages.get(testId(test)) === gist(test.message));
    const ids = new Set(same.map(testId));
    measurement = { ...measurement, tests: [...measurement.tests.filter((test) => !ids.has(testId(test))), ...same] };
    if (doubtsLint && again.outcome === 'failed') measurement = withFailedCheck(measurement, before, again.diagnostics);
  }
  return measurement;
}

/** A failure's message, less the paths that differ in a copy. */
function gist(message = ''): string {
  return message.replace(/\S*[/\\]\S*/g, '');
}

function withFailedCheck(measurement: Measurement, old: MeasuredCheck, diagnostics: Diagnostic[]): Measurement {
  const { name } = old.check;
  return {
    ...measurement,
    checks: measurement.checks.map((one) => (one.check.name === name ? { ...one, outcome: 'failed' } : one)),
    details: { ...measurement.details, [name]: { ...old, diagnostics } },
  };
}
