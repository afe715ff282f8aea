import { runUsage } from '../chain/queries.ts';
import type { Reason, Run, StageRun } from '../chain/run.ts';
import type { Message } from '../protocol/conversation.ts';
import { dollars } from '../protocol/prices.ts';
import { stageAt } from '../protocol/roles.ts';
import { remainingUsd, routeFrom } from './routing/situation.ts';

/** However dear the later stages are, the one at work may use this share of what is left. */
const LEAST_SHARE = 0.5;
/** The client is told its limit to six places, so it may stop this much short of it. */
export const ROUNDING_USD = 1e-6;

/** Set where the stage at `position` may not be sent anything more. */
export function budgetReason(run: Run, position: number, ceilingUsd = Number.POSITIVE_INFINITY): Reason | undefined {
  const { budgetUsd } = run.plan.settings;
  const stage = stageAt(run.plan.stages, position);
  if (stage.runner === 'external') return undefined;
  const spent = runUsage(run).cost_usd;
  const rest = `is spent (${dollars(spent)}), and ${stage.name} has more to do. The work so far is kept.`;
  if (budgetUsd !== null && spent >= budgetUsd)
    return { code: 'budget', message: `The budget of ${dollars(budgetUsd)} ${rest}` };
  if (spent < ceilingUsd - ROUNDING_USD) return undefined;
  return { code: 'batch_budget', message: `This run's share of its batch's budget ${rest}` };
}

/** A message's limit, lowered to what a batch's ceiling leaves. */
export function underCeiling(run: Run, limit: number | undefined, ceilingUsd: number | undefined): number | undefined {
  return ceilingUsd === undefined ? limit : Math.min(limit ?? ceilingUsd, ceilingUsd - runUsage(run).cost_usd);
}

/** The most that one message may cost: what is left, less the least that the later stages are likely to need. */
export function spendLimit(run: Run, stage: StageRun, message: Message): number | undefined {
  const remaining = remainingUsd(run);
  if (remaining === null) return undefined;
  if (message.kind === 'wrap_up') return remaining;
  const later = routeFrom(run, stage.position).slice(1);
  const reserve = later.reduce((sum, { estimate }) => sum + (estimate?.lowUsd ?? 0), 0);
  return Math.max(remaining - reserve, remaining * LEAST_SHARE);
}
