// What a plan asks for and its runners cannot wholly enforce. It is said before the run, in the same words everywhere.
import { CODEX_DEFAULT, type Plan, RUNNER_TRAITS, type Stage } from '../protocol/plan.ts';
import { estimateCost, type Prices, STAND_IN } from '../protocol/prices.ts';
import { toolName } from '../protocol/roles.ts';
import { NO_USAGE } from '../protocol/usage.ts';
import { groupBy } from '../support/collections.ts';

/** `sharesBudget` is for a run under a budget that is not its own, as in a batch. */
export function cautionsOf({ stages, settings }: Plan, sharesBudget = false): string[] {
  const budgeted = sharesBudget || settings.budgetUsd !== null;
  return [
    ...(budgeted ? byCaution(stages, (stage) => budgetCaution(stage, settings.prices)) : []),
    ...byCaution(stages, ruleCaution),
  ];
}

/** One line for all the stages that have the same caution. An empty one is none. */
function byCaution(stages: readonly Stage[], cautionFor: (stage: Stage) => string): string[] {
  const groups = groupBy(stages.filter(cautionFor), cautionFor);
  return [...groups].map(([caution, some]) => `For ${some.map(({ name }) => name).join(', ')}, ${caution}`);
}

function budgetCaution({ runner, model }: Stage, prices: Prices): string {
  const { cost } = RUNNER_TRAITS[runner];
  if (cost === 'client') return '';
  if (cost === 'unseen') return 'the budget cannot be enforced: the work is done outside, at a cost that is not seen.';
  if (estimateCost(model, NO_USAGE, prices) !== undefined)
    return `the budget is held by your price for ${model}. It can be passed by one request, and by a second that is cut off and not counted.`;
  const named = model === CODEX_DEFAULT ? "Codex's default model, which `doctor` names" : model;
  return `the budget counts tokens at ${STAND_IN}'s prices, unless settings.prices has ${named}.`;
}

/** On Codex only a rule about commands or edits can be held. */
function ruleCaution({ runner, deniedUses }: Stage): string {
  const isHeld = (rule: string): boolean => ['Bash', 'Edit'].includes(toolName(rule));
  const loose = runner === 'codex' ? deniedUses.filter((rule) => !isHeld(rule)) : [];
  return loose.length > 0 ? `Codex cannot be made to refuse ${loose.join(', ')}.` : '';
}
