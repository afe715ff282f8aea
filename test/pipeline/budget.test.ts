import { describe, expect, it } from 'vitest';
import { changedPlan } from '../../src/chain/plan-changes.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { budgetReason, spendLimit, underCeiling } from '../../src/pipeline/budget.ts';
import { cautionsOf } from '../../src/pipeline/cautions.ts';
import { estimateStage } from '../../src/pipeline/routing/estimate.ts';
import { routeFrom } from '../../src/pipeline/routing/situation.ts';
import { roleAt } from '../../src/protocol/roles.ts';
import { DEFAULT_LIMIT_USD, runLimitUsd, sharedLimitUsd } from '../../src/protocol/spending.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { sum } from '../../src/support/collections.ts';
import { folderWith } from '../support/project.ts';
import { begin, runAfter } from '../views/runs.ts';

function planWith(settings: string) {
  const root = folderWith({ 'neuralrelay.yaml': `settings: { ${settings} }\n` });
  return loadPlan({ root, cwd: root });
}

function runThatUsed(usage, settings = '', model = 'sonnet') {
  const billed = { type: 'tokens_billed', model, usage: { ...NO_USAGE, ...usage }, newRequest: true };
  return { ...runAfter(...begin(0), billed), plan: planWith(settings) };
}

describe('the default limit', () => {
  it('is well above the high estimate for a complex task with every rework cycle', () => {
    const { stages, settings } = planWith('');
    const high = stages.map(({ name, model }, at) => {
      return estimateStage({ history: [], prices: {} }, { name, role: roleAt(stages, at) }, model, 'complex').highUsd;
    });
    const dearest = sum(high) + settings.maxReworkCycles * sum(high.slice(1));
    expect(Math.round(dearest)).toBe(15);
    expect(dearest * 1.5).toBeLessThan(DEFAULT_LIMIT_USD);
  });

  it('lowers no model and keeps nothing back from a stage, even when it is all but spent', () => {
    const spent = { input_tokens: 1, cost_usd: 24.9 };
    const [usual, lifted, given] = ['', ', budget_usd: none', ', budget_usd: 25'].map((more) =>
      runThatUsed(spent, `routing: adaptive${more}`),
    );
    expect(routeFrom(usual, 1)).toEqual(routeFrom(lifted, 1));
    expect(routeFrom(usual, 1)).not.toEqual(routeFrom(given, 1));
    expect(spendLimit(usual, usual.stages[0], { kind: 'brief' })).toBeUndefined();
    expect(underCeiling(usual)).toBeCloseTo(0.1);
    expect(underCeiling(lifted)).toBeUndefined();
  });

  it('pauses a run, unless it is raised or lifted', () => {
    const run = runThatUsed({ input_tokens: 1, cost_usd: 25.1 });
    const withBudget = (budgetUsd) => ({ ...run, plan: changedPlan(run.plan, { budgetUsd }) });
    expect(budgetReason(run, 0)?.message).toMatch(/^The default spending limit of \$25.00 is spent \(\$25.10\)/);
    expect(budgetReason(withBudget(30), 0)).toBeUndefined();
    expect(budgetReason(withBudget('none'), 0)).toBeUndefined();
    expect(runLimitUsd(changedPlan(withBudget('none').plan, { budgetUsd: 40 }).settings)).toBe(40);
    expect(runLimitUsd(changedPlan(withBudget('none').plan, {}).settings)).toBeNull();
  });

  it('brings no caution of its own', () => {
    expect(cautionsOf(planWith('runner: codex'))).toEqual([]);
  });

  it('of many runs follows from their number and their own budgets', () => {
    expect(sharedLimitUsd(undefined, [undefined])).toBe(25);
    expect(sharedLimitUsd(undefined, Array(10).fill(undefined))).toBe(115);
    expect(sharedLimitUsd(undefined, [undefined, 100])).toBe(125);
    expect(sharedLimitUsd(undefined, [undefined, 'none'])).toBeNull();
    expect([sharedLimitUsd(7, ['none']), sharedLimitUsd('none', [undefined])]).toEqual([7, null]);
  });
});

describe('tokens with no known price', () => {
  const tokens = { output_tokens: 1_300_000 };

  it.each(['', 'budget_usd: 20'])("count as opus's against the limit, with {%s}", (settings) => {
    const reason = budgetReason(runThatUsed(tokens, settings, 'gateway/large'), 0);
    expect(reason?.message).toContain("($26.00, with tokens of no known price counted as opus's)");
  });

  it('are not those of a model that the user has priced at nothing', () => {
    expect(budgetReason(runThatUsed(tokens, 'prices: { own: { input: 0, output: 0 } }', 'own'), 0)).toBeUndefined();
  });
});
