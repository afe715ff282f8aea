import type { Observation } from '../../protocol/evidence.ts';
import { changesWhatRuns, pathsOf } from '../sources/edits.ts';
import { blocker, type ProbeContext } from './probe.ts';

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
