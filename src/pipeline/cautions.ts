// What a plan asks for and its runners cannot wholly enforce. It is said before the run, in the same words everywhere.
import type { Plan, Stage } from '../protocol/plan.ts';
import { estimateCost, isTier, type Prices } from '../protocol/prices.ts';
import { toolName } from '../protocol/roles.ts';
import { CODEX_DEFAULT, RUNNER_TRAITS } from '../protocol/runners.ts';
import { NO_USAGE } from '../protocol/usage.ts';

/** `sharesBudget` is for a run under a budget that is not its own, as in a batch. */
export function cautionsOf(plan: Plan, sharesBudget = false): string[] {
  const budgeted = sharesBudget || plan.settings.budgetUsd !== null;
  return [...(budgeted ? budgetCautions(plan) : []), ...ruleCautions(plan)];
}

function budgetCautions({ stages, settings }: Plan): string[] {
  return byCaution(stages, (stage) => budgetCaution(stage, settings.prices)).map(
    ({ names, caution }) => `For ${names}, the budget ${caution}`,
  );
}

function budgetCaution({ runner, model }: Stage, prices: Prices): string | undefined {
  const { cost } = RUNNER_TRAITS[runner];
  if (cost === 'client') return undefined;
  if (cost === 'unseen') return 'cannot be enforced: the work is done outside, at a cost that is not seen.';
  if (estimateCost(model, NO_USAGE, prices) !== undefined)
    return `is held by your price for ${model}. It can be passed by one request, and by a second that is cut off and not counted.`;
  if (model === CODEX_DEFAULT && Object.keys(prices).some((name) => !isTier(name)))
    return "is enforced only if settings.prices has Codex's default model, which `doctor` names.";
  return `cannot be enforced: Codex reports no cost, and settings.prices has no price for ${model}.`;
}

/** On Codex only a rule about commands or edits can be held, and only at a level where Codex asks before it acts. */
function ruleCautions({ stages, settings }: Plan): string[] {
  const isHeld = (rule: string): boolean =>
    ['Bash', 'Edit'].includes(toolName(rule)) && settings.permissions !== 'sandbox';
  return byCaution(stages, ({ runner, deniedUses }) =>
    runner === 'codex' ? deniedUses.filter((rule) => !isHeld(rule)).join(', ') : undefined,
  ).map(({ names, caution }) => `For ${names}, Codex cannot be made to refuse ${caution}.`);
}

function byCaution(
  stages: readonly Stage[],
  cautionFor: (stage: Stage) => string | undefined,
): { names: string; caution: string }[] {
  const cautions = new Set(stages.flatMap((stage) => cautionFor(stage) || []));
  return [...cautions].map((caution) => {
    const names = stages.filter((stage) => cautionFor(stage) === caution).map(({ name }) => name);
    return { caution, names: names.join(', ') };
  });
}
