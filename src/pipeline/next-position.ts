import { workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { findingBlocks, findingKey } from '../protocol/claims.ts';
import { judges, rolesOf } from '../protocol/roles.ts';
import { isVerifiedPass } from './ledger/owed.ts';
import { isUnmetRequest } from './ledger/requests.ts';

/** The position of the stage to start, which is past the end when the cycle is over. */
export function nextPosition(run: Run): number {
  const roles = rolesOf(run.plan.stages);
  const developer = roles.lastIndexOf('developer');
  const last = run.stages.at(-1);
  if (last === undefined) return run.reworks.length > 0 ? developer : (run.plan.entry ?? 0);
  if (last.cycle < run.reworks.length) return developer;
  if (last.cycle === 0) return last.position + 1;

  const changed = workOf(run, (stage) => stage.cycle === last.cycle && stage.position === developer).length > 0;
  // A user who asks for a cycle may have changed something by hand, so every stage looks again.
  if (run.reworks.at(-1)?.note !== undefined) return last.position + 1;
  if (changed) {
    const isSpared = (position: number): boolean =>
      roles[position] === 'tester' && run.stages.some((stage) => stage.position === position) && isSeenFixed(run);
    const next = run.plan.stages.findIndex(({ approval }, at) => at > last.position && (approval || !isSpared(at)));
    return next < 0 ? roles.length : next;
  }
  // The developer only disputed, which leaves nothing new to test. The verdict and the last word are still owed.
  const deciders = [roles.lastIndexOf('reviewer'), roles.findLastIndex(judges)];
  return deciders.find((position) => position > last.position) ?? roles.length;
}

/** Whether the checks show by themselves that all which was sent back is put right, and nothing else has gone wrong. */
function isSeenFixed({ reworks, claims, findings }: Run): boolean {
  const closed = [
    ...claims.filter(isVerifiedPass).map(({ id }) => id),
    ...findings.filter(({ resolved }) => resolved).map(findingKey),
  ];
  const isClear = !findings.some(findingBlocks) && !claims.some(isUnmetRequest);
  return isClear && (reworks.at(-1)?.items ?? []).every(({ id }) => closed.includes(id));
}
