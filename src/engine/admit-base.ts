// The last thing before a run's first event: is this a base that is worth spending money on?
import { setTimeout as sleep } from 'node:timers/promises';
import type { EventOf } from '../chain/events.ts';
import { baseFault, withOutput } from '../pipeline/reasons.ts';
import type { Plan } from '../protocol/plan.ts';
import { proofOf } from '../protocol/proof.ts';
import type { TreeId } from '../protocol/tree.ts';
import type { NewWorktree } from '../protocol/worktree.ts';
import { orNull, UserError } from '../support/errors.ts';
import { overwrittenText } from './authors/checks.ts';
import type { EngineOptions, RunContext } from './engine.ts';
import type { Taken } from './run-measurer.ts';

/** A check that cannot start says so at once. One that is still going after this long has started. */
const START_WAIT_MS = 5000;
/** A suite that ends within this is judged whole. Of a longer one, a test that passes is enough to begin on. */
const WHOLE_WAIT_MS = 30_000;
const POLL_MS = 1000;
const IN_A_WORKTREE =
  'This was in a worktree, which has only what is committed, and what .worktreeinclude or settings.worktree_setup adds.';

interface Beginning extends Pick<EngineOptions, 'onPreparing'> {
  plan: Plan;
  worktree?: NewWorktree;
}

/** Throws a UserError where it is not. Else returns what the first event is to say of the base. */
export async function admitBase(
  { measurer, repository, signal }: RunContext,
  base: TreeId,
  { plan, worktree, onPreparing }: Beginning,
): Promise<Pick<EventOf<'run_started'>, 'untested' | 'besideBase'>> {
  const measuring = orNull(measurer.measureBase(base), () => signal.aborted);
  const within = (ms: number): Promise<Taken | null> => Promise.race([measuring, sleep(ms, null, { ref: false })]);
  let taken = await within(START_WAIT_MS);
  if (!taken && !plan.mendsTests && !signal.aborted) {
    onPreparing?.('Waiting for the tests to run on the project as it is, before anything is spent.');
    taken = await within(WHOLE_WAIT_MS - START_WAIT_MS);
    while (!taken && !signal.aborted && !measurer.isPassingTests()) taken = await within(POLL_MS);
  }
  if (!taken) return { besideBase: true };
  const fault = baseFault(taken.measurement, plan);
  if (fault) {
    const more = worktree ? [IN_A_WORKTREE] : await overwrittenText(repository, base, taken.treeAfter);
    throw new UserError([withOutput(fault), ...more].join('\n'));
  }
  return proofOf(taken.measurement).is === 'untested' ? { untested: true } : {};
}
