import { findingBlocks, findingKey } from '../protocol/claims.ts';
import { reversed } from '../protocol/tree.ts';
import type { EventOf } from './events.ts';
import type { Run } from './run.ts';

export function foldLeftOut(run: Run, { stage, changes, leftOut, staying, claims }: EventOf<'tests_left_out'>): Run {
  const blockers = run.findings.filter(findingBlocks).map(findingKey);
  const isEdited = changes.length > 0;
  const trimming = {
    leftOut: [...run.trimming.leftOut, ...leftOut],
    staying: [...run.trimming.staying, ...staying],
    stagesSeen: run.stages.length,
    unwritten: isEdited ? { stage, changes } : null,
    latest: isEdited
      ? { stage, changes, leftOut, claims: run.claims, blockers: [...blockers, ...staying.map(redKey)] }
      : null,
  };
  return { ...run, claims, trimming, unobserved: isEdited ? [] : run.unobserved };
}

export function foldPutBack(run: Run): Run {
  const { latest, leftOut, staying } = run.trimming;
  if (latest === null) return run;
  // Reproductions that went together with others get a try by themselves.
  const blamed = latest.leftOut.find(({ as }) => as === 'surplus') ?? latest.leftOut[0];
  const trimming = {
    ...run.trimming,
    leftOut: leftOut.slice(0, -latest.leftOut.length),
    staying: [...staying, ...(blamed?.tests ?? [])],
    unwritten: { stage: latest.stage, changes: latest.changes.map(reversed) },
    latest: null,
  };
  return { ...run, claims: latest.claims, trimming, unobserved: [] };
}

function redKey(id: string): string {
  return findingKey({ code: 'test_newly_failing', subject: id });
}
