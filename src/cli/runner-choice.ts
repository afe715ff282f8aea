// Moves a run between the two Claude runners where the one that it has cannot work here, and says so.

import type { UserInput } from '../chain/events.ts';
import { changedPlan } from '../chain/plan-changes.ts';
import type { Run } from '../chain/run.ts';
import type { StartRequest } from '../engine/start.ts';
import { judgeResume } from '../pipeline/resumption.ts';
import type { RunnerName, Stage } from '../protocol/plan.ts';
import { lacksLogin } from '../runners/claude/login.ts';
import { RELAY_VARIABLE } from '../runners/session/channel.ts';
import { type Surroundings, type Swap, swapAtResume, swapAtStart } from '../runners/session/choice.ts';
import { warn } from './output.ts';

/** `named` is the user's `--runner`, which is never overruled. */
export async function withUsableRunners(request: StartRequest, named: RunnerName | undefined): Promise<StartRequest> {
  const { plan, root } = request;
  const swap = named ? undefined : await swapAtStart(plan.stages, surroundings(root));
  return { ...request, plan: changedPlan(plan, { runners: announced(plan.stages, swap) }) };
}

/** The stages whose runner changes with this resume. */
export async function runnersOnResume(
  run: Run,
  { root, input, named }: { root: string; input: UserInput; named: RunnerName | undefined },
): Promise<UserInput['runners']> {
  const { stages } = run.plan;
  if (named) return moved(stages, named);
  // A run that is going on in another session is refused by its lock, and needs no word about runners.
  if (run.status === 'running' || judgeResume(run, input).is !== 'going') return undefined;
  return announced(stages, await swapAtResume(stages, surroundings(root)));
}

function surroundings(root: string): Surroundings {
  return { inSession: Boolean(process.env[RELAY_VARIABLE]), childLacksLogin: () => lacksLogin(process.env, root) };
}

function announced(stages: readonly Stage[], swap: Swap | undefined): UserInput['runners'] {
  if (swap === undefined) return undefined;
  warn(swap.why);
  const affected = stages.filter(({ runner }) => runner === swap.from);
  return moved(affected, swap.to);
}

function moved(stages: readonly Stage[], to: RunnerName): UserInput['runners'] {
  const changed = stages.filter(({ runner }) => runner !== to);
  return changed.length > 0 ? Object.fromEntries(changed.map(({ name }) => [name, to])) : undefined;
}
