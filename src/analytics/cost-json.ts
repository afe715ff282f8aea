// Costs as programs are given them. Where nothing of one is known it is null, since 0 would say that it was free.
import { isRecord } from '../support/loose.ts';
import type { Cost } from './summary.ts';

export function knownUsd({ usage, cost_incomplete }: Cost): number | null {
  return cost_incomplete && usage.cost_usd === 0 ? null : usage.cost_usd;
}

export function costUsageJson(cost: Cost): Omit<Cost['usage'], 'cost_usd'> & { cost_usd: number | null } {
  return { ...cost.usage, cost_usd: knownUsd(cost) };
}

/** A replacer for `JSON.stringify`, which finds each cost at any depth. */
export function withUnknownCosts(_key: string, value: unknown): unknown {
  return isIncomplete(value) ? { ...value, usage: costUsageJson(value) } : value;
}

/** The reviver that undoes it, for code that adds costs up and words them by `cost_incomplete`. */
export function withKnownCosts(_key: string, value: unknown): unknown {
  return isIncomplete(value) ? { ...value, usage: { ...value.usage, cost_usd: value.usage.cost_usd || 0 } } : value;
}

function isIncomplete(value: unknown): value is Cost {
  return isRecord(value) && value.cost_incomplete === true && isRecord(value.usage);
}
