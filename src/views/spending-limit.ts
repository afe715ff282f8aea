// The spending limit, in the words that every start uses for it.
import { type Plan, RUNNER_TRAITS } from '../protocol/plan.ts';
import { dollars } from '../protocol/prices.ts';
import { runLimitUsd } from '../protocol/spending.ts';

/** `isGiven` is whether the user named the figure. */
export function limitText(usd: number | null, isGiven: boolean): string {
  if (usd === null) return 'No spending limit.';
  return `Spending limit: ${dollars(usd)}${isGiven ? '' : ' (the default; --budget changes it)'}.`;
}

/** Empty where all the work is done outside, at a cost that is not seen. */
export function runLimitText({ stages, settings }: Plan): string {
  if (stages.every(({ runner }) => RUNNER_TRAITS[runner].cost === 'unseen')) return '';
  const usd = runLimitUsd(settings);
  if (usd !== null && !settings.tokenTracking) return 'It has a spending limit, which --budget changes.';
  return limitText(usd, settings.budgetUsd !== null);
}
