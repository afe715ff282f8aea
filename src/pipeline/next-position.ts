import { currentStage, workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { judges, rolesOf } from '../protocol/roles.ts';

/** The position of the stage to start, which is past the end when the cycle is over. */
export function nextPosition(run: Run): number {
  if (run.stages.length === 0) return 0;
  const last = currentStage(run);
  const roles = rolesOf(run.plan.stages);
  const developer = roles.lastIndexOf('developer');
  if (last.cycle < run.reworks.length) return developer;
  if (last.cycle === 0) return last.position + 1;

  const changed = workOf(run, (stage) => stage.cycle === last.cycle && stage.position === developer).length > 0;
  // A user who asks for a cycle may have changed something by hand, so every stage looks again.
  if (changed || run.reworks.at(-1)?.note !== undefined) return last.position + 1;
  // The developer only disputed, which leaves nothing new to test. The verdict and the last word are still owed.
  const deciders = [roles.lastIndexOf('reviewer'), roles.findLastIndex(judges)];
  return deciders.find((position) => position > last.position) ?? roles.length;
}
