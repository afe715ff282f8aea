// The most that may be spent, where the user has named a figure and where they have not.
import type { Settings } from './plan.ts';

/** As the user gives it: US dollars, or no limit at all. */
export type Budget = number | 'none';

export type BudgetSettings = Pick<Settings, 'budgetUsd' | 'unlimited'>;

/** The high estimate for a complex task, with both of its rework cycles, is about $15. */
export const DEFAULT_LIMIT_USD = 25;
/** Few of many tasks are that dear, so together they need less for each. */
const DEFAULT_SHARE_USD = 10;

export function budgetSettings(budget: Budget | undefined): BudgetSettings {
  return { budgetUsd: typeof budget === 'number' ? budget : null, unlimited: budget === 'none' };
}

export function budgetOf({ budgetUsd, unlimited }: BudgetSettings): Budget | undefined {
  return unlimited ? 'none' : (budgetUsd ?? undefined);
}

/** Infinite where it is lifted. */
export function limitUsd(budget: Budget | undefined, otherwise = DEFAULT_LIMIT_USD): number {
  return budget === 'none' ? Number.POSITIVE_INFINITY : (budget ?? otherwise);
}

/**
 * The limit of a batch or a comparison, or null where it has none. `own` has each run's budget. The default makes room
 * for those, and for any one run to reach its own default.
 */
export function sharedLimitUsd(given: Budget | undefined, own: readonly (Budget | undefined)[]): number | null {
  const spare = DEFAULT_LIMIT_USD - DEFAULT_SHARE_USD;
  const byDefault = own.reduce<number>((total, budget) => total + limitUsd(budget, DEFAULT_SHARE_USD), spare);
  return finiteOrNull(limitUsd(given, byDefault));
}

/** A run's limit, or null where it has none. */
export function runLimitUsd(settings: BudgetSettings): number | null {
  return finiteOrNull(limitUsd(budgetOf(settings)));
}

function finiteOrNull(usd: number): number | null {
  return Number.isFinite(usd) ? usd : null;
}
