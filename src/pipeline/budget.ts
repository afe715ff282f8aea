// What one message may use: money, turns and time.
import { countedUsd, runUsage } from '../chain/queries.ts';
import type { Reason, Run, StageRun } from '../chain/run.ts';
import type { Message } from '../protocol/conversation.ts';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { dollars, STAND_IN } from '../protocol/prices.ts';
import { stageAt } from '../protocol/roles.ts';
import { budgetOf, limitUsd } from '../protocol/spending.ts';
import { sum } from '../support/collections.ts';
import { remainingUsd, routeFrom } from './routing/situation.ts';

/** However dear the later stages are, the one at work may use this share of what is left. */
const LEAST_SHARE = 0.5;
/** The client is told its limit to six places, so it may stop this much short of it. */
export const ROUNDING_USD = 1e-6;
const MINUTE = 60_000;
/** Enough to submit, and to correct a slip in the submission. */
const WRAP_UP_TURNS = 3;

/** Set where the stage at `position` may not be sent anything more. */
export function budgetReason(run: Run, position: number, ceilingUsd = Infinity): Reason | undefined {
  const stage = stageAt(run.plan.stages, position);
  if (stage.runner === 'external') return undefined;
  const budget = budgetOf(run.plan.settings);
  const spent = countedUsd(run);
  const rest = `is spent (${countedText(run)}), and ${stage.name} has more to do. The work so far is kept.`;
  if (spent >= limitUsd(budget) - ROUNDING_USD) {
    const name = budget === undefined ? 'default spending limit' : 'budget';
    return { code: 'budget', message: `The ${name} of ${dollars(limitUsd(budget))} ${rest}` };
  }
  if (spent < ceilingUsd - ROUNDING_USD) return undefined;
  return { code: 'batch_budget', message: `This run's share of its batch's budget ${rest}` };
}

/** "$25.10", and how that was reckoned where it is not what the run cost. */
export function countedText(run: Run): string {
  const standsIn = countedUsd(run) > runUsage(run).cost_usd;
  return `${dollars(countedUsd(run))}${standsIn ? `, with tokens of no known price counted as ${STAND_IN}'s` : ''}`;
}

/**
 * A message's limit, lowered to what the run's own limit and a batch's ceiling leave. The default limit acts only here,
 * so it hurries no stage and lowers no model.
 */
export function underCeiling(run: Run, limit = Infinity, ceilingUsd = Infinity): number | undefined {
  const most = Math.min(limit, Math.min(limitUsd(budgetOf(run.plan.settings)), ceilingUsd) - countedUsd(run));
  return Number.isFinite(most) ? most : undefined;
}

/** The most that one message may cost: what is left, less the least that the later stages are likely to need. */
export function spendLimit(run: Run, stage: StageRun, message: Message): number | undefined {
  const remaining = remainingUsd(run);
  if (remaining === null) return undefined;
  if (message.kind === 'wrap_up') return remaining;
  const later = routeFrom(run, stage.position).slice(1);
  const reserve = sum(later.map(({ estimate }) => estimate?.lowUsd ?? 0));
  return Math.max(remaining - reserve, remaining * LEAST_SHARE);
}

export interface Allowance {
  maxTurns: number;
  timeMs: number;
  commandTimeout: { usualMs: number; maxMs: number };
}

/** How many turns and how much time an agent gets for one message. */
export function allowanceFor(run: Run, stage: StageRun, message: Message): Allowance {
  const { stageTimeoutMs } = run.plan.settings;
  const checks = run.measured?.checks ?? [];
  const maxMs = Math.max(DEFAULT_CHECK_TIMEOUT_MS, ...checks.map(({ check }) => check.timeoutMs));
  // A server started in the foreground is cut off soon, and the project's own slow suite is not.
  const usualMs = Math.min(maxMs, Math.max(2 * MINUTE, ...checks.map(({ durationMs }) => Math.ceil(3 * durationMs))));
  // A stage that has run out of time still needs some, to hand off and to repair that handoff.
  const timeMs = Math.max(stageTimeoutMs - stage.allowance.agentMs, Math.min(stageTimeoutMs, 5 * MINUTE));
  const maxTurns = message.kind === 'wrap_up' ? WRAP_UP_TURNS : stageAt(run.plan.stages, stage.position).maxTurns;
  return { maxTurns, timeMs, commandTimeout: { usualMs, maxMs } };
}
