// Two models at one developer stage, like with like: the router gives easy tasks to cheap models, so a plain
// comparison would flatter them.
import { sum } from '../support/collections.ts';
import type { TrialSums } from './stage-tables.ts';
import { keyOf, rowsOf, type SumTable, usdFrom } from './sums.ts';

/** Every figure but `runs` is weighted alike for both models, over the pipelines and complexities that both did. */
export interface ModelRecord {
  model: string;
  runs: number;
  first_pass: number;
  /** Of the stage's first cycle, and of the whole run with its rework. */
  stage_cost_usd: number;
  run_cost_usd: number;
}

export interface ModelComparison {
  stage: string;
  complexities: string[];
  /** Those of them on which the cheaper model was clearly worse. */
  worse_on: string[];
  cheaper: ModelRecord;
  dearer: ModelRecord;
  /** The cheaper model's first-pass rate less the dearer's, with its 95% interval. */
  difference: { estimate: number; low: number; high: number };
}

interface Contender {
  stage: string;
  model: string;
  /** By pipeline and complexity. */
  strata: Map<string, TrialSums & { complexity: string }>;
}

type Side = 'first' | 'second';
type Stratum = Record<Side, TrialSums> & { complexity: string; weight: number };

const Z_95 = 1.96;
const FEWEST_IN_STRATUM = 3;
/** Pairs grow with the square of the models. */
const MOST_CONTENDERS = 40;

export function compareModels(trials: SumTable<TrialSums>): ModelComparison[] {
  const contenders = contendersIn(trials);
  return contenders.flatMap((one, index) =>
    contenders.slice(index + 1).flatMap((other) => (other.stage === one.stage && compare(one, other)) || []),
  );
}

function contendersIn(trials: SumTable<TrialSums>): Contender[] {
  const contenders = new Map<string, Contender>();
  for (const { names, row } of rowsOf(trials)) {
    if (row.runs < FEWEST_IN_STRATUM) continue;
    const [stage = '', model = '', pipeline = '', complexity = ''] = names;
    const contender: Contender = contenders.get(keyOf(stage, model)) ?? { stage, model, strata: new Map() };
    contender.strata.set(keyOf(pipeline, complexity), { ...row, complexity });
    contenders.set(keyOf(stage, model), contender);
  }
  const runsOf = ({ strata }: Contender): number => sum([...strata.values()].map(({ runs }) => runs));
  return [...contenders.values()].toSorted((a, b) => runsOf(b) - runsOf(a)).slice(0, MOST_CONTENDERS);
}

function compare(one: Contender, other: Contender): ModelComparison | undefined {
  const shared = strataOf(one, other);
  if (shared.length === 0) return undefined;
  const costOf = (side: Side): number => perRun(shared, side, 'stage_nano_usd');
  const [cheaper, dearer] = costOf('first') <= costOf('second') ? [one, other] : [other, one];
  const strata = strataOf(cheaper, dearer);
  const complexities = [...new Set(strata.map(({ complexity }) => complexity))];
  const isWorseOn = (level: string): boolean =>
    differenceIn(strata.filter(({ complexity }) => complexity === level)).high < 0;
  return {
    stage: one.stage,
    complexities,
    worse_on: complexities.filter(isWorseOn),
    cheaper: recordOf(cheaper.model, strata, 'first'),
    dearer: recordOf(dearer.model, strata, 'second'),
    difference: differenceIn(strata),
  };
}

/** Mantel and Haenszel's weights: a stratum counts for as much as its smaller side can tell. */
function strataOf(one: Contender, other: Contender): Stratum[] {
  return [...one.strata].flatMap(([key, first]) => {
    const second = other.strata.get(key);
    if (second === undefined) return [];
    const weight = (first.runs * second.runs) / (first.runs + second.runs);
    return { complexity: first.complexity, first, second, weight };
  });
}

function perRun(strata: readonly Stratum[], side: Side, figure: keyof TrialSums): number {
  const weighted = strata.map((stratum) => (stratum.weight * stratum[side][figure]) / stratum[side].runs);
  return sum(weighted) / sum(strata.map(({ weight }) => weight));
}

function recordOf(model: string, strata: readonly Stratum[], side: Side): ModelRecord {
  return {
    model,
    runs: sum(strata.map((stratum) => stratum[side].runs)),
    first_pass: perRun(strata, side, 'first_passes'),
    stage_cost_usd: usdFrom(perRun(strata, side, 'stage_nano_usd')),
    run_cost_usd: usdFrom(perRun(strata, side, 'run_nano_usd')),
  };
}

function differenceIn(strata: readonly Stratum[]): ModelComparison['difference'] {
  const estimate = perRun(strata, 'first', 'first_passes') - perRun(strata, 'second', 'first_passes');
  const variances = strata.map(({ first, second, weight }) => weight ** 2 * (varianceOf(first) + varianceOf(second)));
  const margin = (Z_95 * Math.sqrt(sum(variances))) / sum(strata.map(({ weight }) => weight));
  return { estimate, low: Math.max(-1, estimate - margin), high: Math.min(1, estimate + margin) };
}

/** With one pass and one failure added, so that a few runs that all passed do not look certain. */
function varianceOf({ first_passes, runs }: TrialSums): number {
  const rate = (first_passes + 1) / (runs + 2);
  return (rate * (1 - rate)) / runs;
}
