// Chooses each stage's model. It is a pure function of plain data, and makes no request.
import type { Complexity } from '../../protocol/history.ts';
import type { Stage } from '../../protocol/plan.ts';
import { dollars, isTier, TIERS, type Tier } from '../../protocol/prices.ts';
import type { Role } from '../../protocol/roles.ts';
import { sum } from '../../support/collections.ts';
import { rank, weighDevelopers } from './developer.ts';
import type { Difficulty } from './difficulty.ts';
import { type CostBasis, type Estimate, estimateStage } from './estimate.ts';

export interface RoutedStage extends Pick<Stage, 'name' | 'model' | 'routing'> {
  role: Role;
  /** Its model in the cycle before, where this is rework. */
  before?: string;
}

export interface RoutingInput extends CostBasis {
  /** The stages still to run in this cycle. */
  stages: RoutedStage[];
  difficulty: Difficulty;
  /** Null with no budget. */
  remainingUsd: number | null;
}

export interface Choice {
  model: string;
  /** One line. Absent where the model is simply the configured one. */
  reason?: string;
  estimate: Estimate | undefined;
}

const TABLE: Partial<Record<Role, Record<Complexity, Tier>>> = {
  developer: { simple: 'sonnet', medium: 'sonnet', complex: 'opus' },
  specifier: { simple: 'sonnet', medium: 'sonnet', complex: 'sonnet' },
  tester: { simple: 'sonnet', medium: 'sonnet', complex: 'sonnet' },
  auditor: { simple: 'sonnet', medium: 'opus', complex: 'opus' },
  reviewer: { simple: 'sonnet', medium: 'opus', complex: 'opus' },
};
/** A stage that has needed repair in most of this many runs is given a stronger model. */
const ENOUGH_RUNS = 5;

type Decision = Omit<Choice, 'estimate'>;

const lower = (a: Tier, b: Tier): Tier => (rank(a) <= rank(b) ? a : b);
const higher = (a: Tier, b: Tier): Tier => (rank(a) >= rank(b) ? a : b);

/** A choice for each stage still to run. The first is the one to act on: the rest are chosen again in their turn. */
export function route(situation: RoutingInput): Choice[] {
  const choices: Choice[] = [];
  // From the last, because a developer's choice depends on what the stages after it cost.
  for (const stage of situation.stages.toReversed())
    choices.unshift(estimated(situation, stage, pick(situation, stage, usualUsd(choices))));
  return withinBudget(situation, choices);
}

/** Undefined for a stage that is not routed, or is at the top. The router goes above opus only where the config does. */
export function tierUp(stage: Pick<Stage, 'model' | 'routing'>, model: string): Tier | undefined {
  if (stage.routing === 'fixed' || !isTier(stage.model) || !isTier(model)) return undefined;
  return rank(model) < rank(higher(stage.model, 'opus')) ? TIERS[rank(model) + 1] : undefined;
}

function pick(situation: RoutingInput, stage: RoutedStage, laterUsd: number): Decision {
  const { model: configured, routing, role, before } = stage;
  if (routing === 'fixed' || !isTier(configured)) return { model: configured };
  // A judge in rework has failed at nothing: it found the fault.
  if (before !== undefined && isTier(before) && role === 'developer') {
    const up = tierUp(stage, before);
    return up
      ? { model: up, reason: `in rework, so one tier up from ${before}` }
      : { model: before, reason: 'in rework, and at its top tier' };
  }
  const { complexity, sensitive, why } = situation.difficulty;
  const listed = TABLE[role]?.[complexity] ?? configured;
  // A configured model is where the router starts. It goes lower for an easy task, and higher only after failures.
  const start = routing === 'auto' ? listed : complexity === 'complex' ? configured : lower(listed, configured);
  const records = situation.history.filter((record) => record.stage === stage.name);
  const record = records.find((one) => one.model === start && one.complexity === complexity);
  if (record === undefined)
    return { model: start, reason: TABLE[role] ? why : 'its own model, since its work is not sized' };

  if (role !== 'developer') {
    const up = record.runs >= ENOUGH_RUNS && record.firstPass < record.runs / 2 ? tierUp(stage, start) : undefined;
    return up
      ? { model: up, reason: `${start} needed repair in ${record.runs - record.firstPass} of ${record.runs} such runs` }
      : { model: start, reason: why };
  }
  const [best, second] = weighDevelopers(situation, { stage: stage.name, complexity, sensitive, start, laterUsd });
  if (best === undefined || second === undefined) return { model: start, reason: why };
  const evidence = best.record
    ? `${best.record.firstPass} of ${best.record.runs} passed first time`
    : 'not yet tried here';
  return {
    model: best.model,
    reason: `${why}; ${evidence}; about ${dollars(best.expectedUsd)} with rework, against ${dollars(second.expectedUsd)} for ${second.model}${best.expectedUsd > second.expectedUsd ? ', but less sure, so worth a try' : ''}`,
  };
}

function estimated(situation: RoutingInput, stage: RoutedStage, decision: Decision): Choice {
  return { ...decision, estimate: estimateStage(situation, stage, decision.model, situation.difficulty.complexity) };
}

function usualUsd(choices: readonly Choice[]): number {
  return sum(choices.map(({ estimate }) => estimate?.usualUsd ?? 0));
}

/** Takes tiers down until the budget covers the stages: the highest first, and the reviewer's last. */
function withinBudget(situation: RoutingInput, choices: Choice[]): Choice[] {
  const { stages, remainingUsd } = situation;
  if (remainingUsd === null || usualUsd(choices) <= remainingUsd) return choices;
  const movable = choices.flatMap(({ model }, at) => {
    const stage = stages[at];
    return stage && stage.routing !== 'fixed' && isTier(model) && rank(model) > 0
      ? [{ at, stage, tier: model, reviews: stage.role === 'reviewer' }]
      : [];
  });
  const [next] = movable.toSorted((a, b) => Number(a.reviews) - Number(b.reviews) || rank(b.tier) - rank(a.tier));
  if (next === undefined) return choices;
  const model = TIERS[rank(next.tier) - 1] ?? next.tier;
  const reason = `taken down, so that the ${dollars(remainingUsd)} left covers the stages to come`;
  return withinBudget(situation, choices.with(next.at, estimated(situation, next.stage, { model, reason })));
}
