// What an earlier measurement found of a mutant, as far as nothing since can have changed it.
import { isCode } from '../../project/files.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import type { Mutant } from '../../protocol/mutants.ts';
import type { Past } from '../past/history.ts';
import { newOrEdited } from '../past/match-tests.ts';
import { filesOf } from '../runs/reruns.ts';
import { pathsOf, supportEdits } from '../sources/edits.ts';
import type { Selection } from './selections.ts';
import type { Fate } from './trials.ts';

/** Its fate, if that stands. Else it must be tried: on `untried`, if it is known to pass the rest. */
type Standing = (mutant: Mutant, selections: readonly Selection[]) => { fate?: Fate; untried?: Selection[] };

export function standingFates(pasts: readonly Past[], tests: readonly MeasuredTest[]): Standing {
  const past = pasts.findLast(({ measurement }) => measurement.mutation);
  if (past === undefined) return () => ({});
  const { edits, successors, changedByOthers, measurement } = past;
  const earlier = new Map(measurement.mutation?.mutants.map((mutant) => [mutant.id, mutant]));
  const editedSource = new Set([...pathsOf(edits.source), ...[...changedByOthers].filter(isCode)]);
  const old = new Set(successors.values());
  const editedTests = newOrEdited(tests, edits, (test) => !old.has(test));
  const now = new Map([...successors].map(([old, test]) => [testId(old), test]));
  const isGroundStill = edits.config.length === 0 && supportEdits(edits).every(({ before }) => before === null);

  return ({ id, path }, selections) => {
    const { status = 'left', killedBy } = earlier.get(id) ?? {};
    if (status === 'left' || status === 'uncovered' || editedSource.has(path) || !isGroundStill) return {};
    if (status !== 'survived') {
      if (killedBy === undefined) return { fate: { status } };
      const killer = now.get(killedBy);
      const stands = killer?.status === 'passed' && !editedTests.includes(killer);
      return stands ? { fate: { status, killedBy: testId(killer) } } : {};
    }
    if (editedSource.size > 0) return {};
    const edited = new Set([...pathsOf(edits.tests), ...filesOf(editedTests)]);
    const untried = selections.flatMap(({ run, files, few }): Selection[] => {
      // Tests that were compiled go by other names than the files that were edited.
      if (run.tests === null || run.isOfBuild) return edited.size > 0 ? [{ run, files }] : [];
      const fresh = (files ?? filesOf(run.tests)).filter((file) => edited.has(file));
      return fresh.length > 0 ? [{ run, files: fresh, few }] : [];
    });
    return untried.length > 0 ? { untried } : { fate: { status } };
  };
}
