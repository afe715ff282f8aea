import { checkAt, type Observation, testId } from '../../protocol/evidence.ts';
import { narrowedCheck, type Versions } from '../narrowing/adjustments.ts';
import type { Past } from '../past/history.ts';
import { changesWhatRuns, pathsOf } from '../sources/edits.ts';
import { blocker, type ProbeContext } from './probe.ts';

/** Checks whose scripts or settings ask less than at the base or an earlier stage. */
export async function narrowedChecks(context: ProbeContext): Promise<Observation[]> {
  const stops = context.seen.filter(({ code, blocking }) => blocking && ['test_gone', 'test_skipped'].includes(code));
  const stopped = new Set(stops.map(({ subject }) => subject));
  const observations: Observation[] = [];
  for (const past of context.pasts) {
    const versions = await versionsOf(past, context);
    if (versions.changed.length === 0) continue;
    const edited = new Set(pathsOf(past.edits.tests));
    const lost = past.measurement.tests.filter((test) => stopped.has(testId(test)) && !edited.has(test.file));
    for (const { check } of context.runs) {
      const before = checkAt(past.measurement, check.name);
      if (before === undefined || before.outcome === 'no_tests') continue;
      const stoppedTests = lost.filter((test) => test.check === check.name).length;
      const both = { before: before.check, after: check, itemised: before.counts !== null, stoppedTests };
      observations.push(...(await narrowedCheck(both, versions)));
    }
  }
  return observations;
}

async function versionsOf({ edits }: Past, { tree, repository, read }: ProbeContext): Promise<Versions> {
  const now = await repository.list(tree);
  const changes = new Map([...edits.config, ...edits.source, ...edits.tests].map(({ path, before }) => [path, before]));
  const after: Versions['after'] = (path) => read(now.get(path) ?? null);
  return {
    // A file that only the user changed reads the same on both sides.
    before: (path) => (changes.has(path) ? read(changes.get(path) ?? null) : after(path)),
    after,
    changed: [...changes.keys()],
    files: [...now.keys()],
  };
}

/** Checks that told more at an earlier stage: they are no longer found, or no longer give results test by test. */
export function lostChecks({ runs, pasts }: ProbeContext): Observation[] {
  return pasts.flatMap(({ measurement, edits, successors }) =>
    measurement.checks.flatMap(({ check, outcome, counts }) => {
      const lost = (message: string): Observation =>
        blocker('check_changed', check.name, message, pathsOf(edits.config));
      const own = measurement.tests.filter((test) => test.check === check.name);
      const runElsewhere = own.length > 0 && own.every((test) => successors.has(test));
      if (runElsewhere || outcome === 'no_tests' || outcome === 'cannot_start') return [];
      const run = runs.find((now) => now.check.name === check.name);
      if (run === undefined) return lost(`\`${check.run}\` is no longer among the project's checks.`);
      // With no such edit, the silence is not the agents' doing, and its tests are said to be not run.
      const silent = run.tests === null && run.outcome === 'passed' && changesWhatRuns(edits);
      const hadTests = counts !== null && own.length > 0;
      return hadTests && silent ? lost(`\`${run.check.run}\` no longer gives results test by test.`) : [];
    }),
  );
}
