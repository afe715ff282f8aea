import type { Run } from '../chain/run.ts';
import type { Estimate } from '../pipeline/routing/estimate.ts';
import { quickWouldCost } from '../pipeline/routing/situation.ts';
import type { Plan } from '../protocol/plan.ts';
import { dollars } from '../protocol/prices.ts';
import { count, hint } from '../support/text.ts';
import { toned } from './layout/compose.ts';
import type { Item } from './layout/document.ts';

export function rangeText(estimate: Estimate | undefined): string {
  return estimate ? `${dollars(estimate.lowUsd)} to ${dollars(estimate.highUsd)}` : 'unknown';
}

export function basisText(estimate: Estimate | undefined): string {
  if (estimate === undefined) return 'no price';
  return estimate.runs === 0 ? 'assumed sizes' : count(estimate.runs, 'earlier run');
}

export function estimateJson(estimate: Estimate | undefined): Record<string, unknown> | null {
  if (estimate === undefined) return null;
  return {
    low_usd: estimate.lowUsd,
    high_usd: estimate.highUsd,
    basis: estimate.runs === 0 ? 'assumed' : 'history',
    runs: estimate.runs,
  };
}

export function quickAdvice(run: Run): Item[] {
  const estimate = quickWouldCost(run);
  if (estimate === undefined) return [];
  const cost = run.plan.settings.tokenTracking ? `, for ${rangeText(estimate)} (from ${basisText(estimate)})` : '';
  return [{ text: `A task this small could go through \`${hint('quick')}\`${cost}.` }];
}

export function skippedItems({ skipped }: Plan): Item[] {
  const text = `The task is small and clear, so ${skipped} is skipped. --pipeline full runs every stage.`;
  return skipped === undefined ? [] : [{ text: toned('dim', text) }];
}
