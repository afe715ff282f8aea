import { runUsage } from '../chain/queries.ts';
import type { Reason, Run, StageRun } from '../chain/run.ts';
import type { Message } from '../protocol/conversation.ts';
import { dollars } from '../protocol/prices.ts';
import { stageAt } from '../protocol/roles.ts';
import { remainingUsd, routeFrom } from './routing/situation.ts';

/** However dear the later stages are, the one at work may use this share of what is left. */
const LEAST_SHARE = 0.5;

/** Set where the stage at `position` may not be sent anything more. */
export function budgetReason(run: Run, position: number): Reason | undefined {
  const { budgetUsd } = run.plan.settings;
  const stage = stageAt(run.plan.stages, position);
  const spent = runUsage(run).cost_usd;
  if (budgetUsd === null || spent < budgetUsd || stage.runner === 'external') return undefined;
  const message = `The budget of ${dollars(budgetUsd)} is spent (${dollars(spent)}), and ${stage.name} has more to do. The work so far is kept.`;
  return { code: 'budget', message };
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
