// The page's own wording of figures. What the terminal says too is in analytics/format.ts.
import type { Mean, Rate } from '../../analytics/figures.ts';
import { costText, percent, tokensText } from '../../analytics/format.ts';
import type { Report } from '../../analytics/report.ts';
import type { Cost, RunSummary } from '../../analytics/summary.ts';
import type { Movement } from '../../analytics/trend.ts';
import { dollars } from '../../protocol/prices.ts';
import { totalTokens } from '../../protocol/usage.ts';

/** In place of a figure that there is nothing to work out from. */
export const NONE = '–';

const MOMENT = new Intl.DateTimeFormat('en', { dateStyle: 'medium', timeStyle: 'short', hourCycle: 'h23' });

export function numberText(amount: number): string {
  return amount.toLocaleString('en');
}

export function rateText({ count, of }: Pick<Rate, 'count' | 'of'>): string {
  return of === 0 ? NONE : percent(count, of);
}

export function sampleText({ count, of }: Pick<Rate, 'count' | 'of'>): string {
  return `${numberText(count)} of ${numberText(of)}`;
}

export function meanText({ mean }: Mean): string {
  return mean?.toFixed(1) ?? NONE;
}

export function usdText(amount: number | null): string {
  return amount === null ? NONE : dollars(amount);
}

export function costOrNone(cost: Cost | null): string {
  return cost ? costText(cost) : NONE;
}

export function totalCost({ usage, cost_estimated, cost_incomplete }: Report): Cost | null {
  return usage && { usage, cost_estimated, cost_incomplete };
}

/** For a figure worked out from a cost, which is an estimate if that is. */
export function derivedCostText(amount: number | null, from: Pick<Cost, 'cost_estimated'> | null): string {
  return amount !== null && from?.cost_estimated ? `~${dollars(amount)}` : usdText(amount);
}

/** What a cost bought, and how far it can be trusted. */
export function costBasis(cost: Cost | null): string {
  if (cost === null) return 'Hidden, or not measured';
  const tokens = `${tokensText(totalTokens(cost.usage))} tokens${cost.cost_incomplete ? ', some with no known price' : ''}`;
  return cost.cost_estimated ? `Partly estimated, ${tokens}` : tokens;
}

export function movementText({ direction }: Movement): string {
  return direction === 'unknown' ? 'no trend yet' : direction;
}

/** "Mar 22, 2026, 14:30", in the reader's time zone. */
export function momentText(iso: string): string {
  return MOMENT.format(new Date(iso));
}

/** "test_newly_failing" as "Test newly failing". */
export function codeText(code: string): string {
  return code.charAt(0).toUpperCase() + code.slice(1).replaceAll('_', ' ');
}

/** A 1.2 chain may not say what its task was. */
export function runTitle({ title, id }: RunSummary): string {
  return title || `Run ${id}`;
}
