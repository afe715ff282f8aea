// The developer's model, by expected cost. Only a developer's success is seen: a lax judge looks like a good one.
import type { Complexity, TrackRecord } from '../../protocol/history.ts';
import { isTier, TIERS, type Tier } from '../../protocol/prices.ts';
import type { Difficulty } from './difficulty.ts';
import { type CostBasis, estimateStage } from './estimate.ts';

/** How often a first pass is expected to succeed, until the project's runs say. Assumed, not measured. */
const EXPECTED_RATE: Record<Tier, Record<Complexity, number>> = {
  haiku: { simple: 0.6, medium: 0.4, complex: 0.25 },
  sonnet: { simple: 0.85, medium: 0.7, complex: 0.5 },
  opus: { simple: 0.9, medium: 0.82, complex: 0.7 },
  fable: { simple: 0.92, medium: 0.86, complex: 0.78 },
};
/** An expectation counts for this many runs. */
const PRIOR_RUNS = 3;
/** Over the root of a model's runs, what is added to its rate for being uncertain. Chosen in the simulation. */
const DOUBT = 0.3;
/** The tier below is tried once this one has succeeded this often, in this many runs. */
const PROVEN = { runs: 3, rate: 0.6 };

export interface WeighedModel {
  model: Tier;
  /** Its first pass, and the rework that is to be expected after it. */
  expectedUsd: number;
  record: TrackRecord | undefined;
}

interface Question extends Pick<Difficulty, 'complexity' | 'sensitive'> {
  stage: string;
  /** The table's choice. */
  start: Tier;
  /** What the stages after the developer cost. Rework pays for them again. */
  laterUsd: number;
}

export const rank = (tier: Tier): number => TIERS.indexOf(tier);

/** The models worth weighing, best first. */
export function weighDevelopers(basis: CostBasis, question: Question): WeighedModel[] {
  const { stage, complexity, sensitive, start, laterUsd } = question;
  const records = basis.history.filter((record) => record.stage === stage);
  const recordOf = (model: Tier | undefined): TrackRecord | undefined =>
    records.find((record) => record.model === model && record.complexity === complexity);
  const usd = (model: Tier): number =>
    estimateStage(basis, { name: stage, role: 'developer' }, model, complexity)?.usualUsd ?? 0;

  const allowed = TIERS.slice(sensitive ? rank(start) : 0, Math.max(rank(start), rank('opus')) + 1);
  const candidates = allowed.filter(
    (model) => rank(model) >= rank(start) || recordOf(model) || isProven(recordOf(TIERS[rank(model) + 1])),
  );
  const options = candidates.map((model) => {
    const record = recordOf(model);
    const next = rank(model) < rank('opus') ? (TIERS[rank(model) + 1] ?? model) : model;
    // One more pass a tier up, repeated as often as that fails in its turn.
    const assumedSetback = (usd(next) + laterUsd) / successRate(records, next, complexity);
    const failures = record ? record.runs - record.firstPass : 0;
    const setback = ((record?.setbackUsd ?? 0) + PRIOR_RUNS * assumedSetback) / (failures + PRIOR_RUNS);
    const failure = 1 - successRate(records, model, complexity);
    // A model with few runs gets the benefit of the doubt, or one bad start would rule it out for good.
    const doubt = DOUBT / Math.sqrt(PRIOR_RUNS + (record?.runs ?? 0));
    const expectedUsd = usd(model) + failure * setback;
    return { model, record, expectedUsd, hopedUsd: expectedUsd - doubt * setback };
  });
  return options.toSorted((a, b) => a.hopedUsd - b.hopedUsd);
}

function isProven(record: TrackRecord | undefined): boolean {
  return record !== undefined && record.runs >= PROVEN.runs && record.firstPass >= PROVEN.rate * record.runs;
}

/**
 * Its own runs on such tasks, and an expectation. That is moved by how far the project has differed from what was
 * expected, with other models and then with this one on other tasks.
 */
function successRate(records: readonly TrackRecord[], model: Tier, complexity: Complexity): number {
  const own = records.filter((record) => record.model === model);
  const otherModels = records.filter((record) => record.model !== model);
  const otherTasks = own.filter((record) => record.complexity !== complexity);
  // How the other models did is weak evidence: the gap between models is the very thing to be found out.
  const shift = surprise(otherTasks, surprise(otherModels, 0) / 2);
  const expected = Math.min(0.97, Math.max(0.05, EXPECTED_RATE[model][complexity] + shift));
  const { runs = 0, firstPass = 0 } = own.find((record) => record.complexity === complexity) ?? {};
  return (firstPass + PRIOR_RUNS * expected) / (runs + PRIOR_RUNS);
}

/** By how much these runs beat their expected rate. With few runs it stays near `prior`. */
function surprise(records: readonly TrackRecord[], prior: number): number {
  let [excess, runs] = [PRIOR_RUNS * prior, PRIOR_RUNS];
  for (const record of records) {
    if (!isTier(record.model)) continue;
    excess += record.firstPass - record.runs * EXPECTED_RATE[record.model][record.complexity];
    runs += record.runs;
  }
  return excess / runs;
}
