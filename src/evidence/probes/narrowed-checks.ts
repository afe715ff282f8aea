import { type Observation, testId } from '../../protocol/evidence.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { narrowedCheck, type Versions } from '../narrowing/adjustments.ts';
import type { Past } from '../past/history.ts';
import type { ProbeContext } from './probe.ts';

/** Checks whose scripts or settings ask less than at the base or an earlier stage. */
export async function narrowedChecks(context: ProbeContext): Promise<Observation[]> {
  const observations: Observation[] = [];
  for (const past of context.pasts) {
    const versions = await versionsOf(past, context);
    for (const run of context.runs) observations.push(...(await narrowing(run, past, versions, context.seen)));
  }
  return observations;
}

async function versionsOf({ edits }: Past, { tree, repository, read }: ProbeContext): Promise<Versions> {
  const now = await repository.list(tree);
  const changes = new Map(
    [...edits.config, ...edits.source, ...edits.tests].map((change) => [change.path, change.before]),
  );
  const after: Versions['after'] = (path) => read(now.get(path) ?? null);
  return {
    // A file that only the user changed reads the same on both sides.
    before: (path) => (changes.has(path) ? read(changes.get(path) ?? null) : after(path)),
    after,
    changed: [...changes.keys()],
    files: [...now.keys()],
  };
}

async function narrowing(
  run: CheckRun,
  { measurement, edits }: Past,
  versions: Versions,
  seen: readonly Observation[],
): Promise<Observation[]> {
  const before = measurement.checks.find(({ check }) => check.name === run.check.name);
  if (before === undefined || before.outcome === 'no_tests' || versions.changed.length === 0) return [];
  const stopped = new Set(
    seen
      .filter(({ code, blocking }) => blocking && (code === 'test_gone' || code === 'test_skipped'))
      .map(({ subject }) => subject),
  );
  const edited = new Set(edits.tests.map(({ path }) => path));
  const stoppedTests = measurement.tests.filter(
    (test) => test.check === run.check.name && stopped.has(testId(test)) && !edited.has(test.file),
  ).length;
  return narrowedCheck(
    { before: before.check, after: run.check, itemised: before.counts !== null, stoppedTests },
    versions,
  );
}
