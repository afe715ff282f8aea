// Advice on where the money goes.
import { COMPLEXITIES } from '../../protocol/history.ts';
import { dollars } from '../../protocol/prices.ts';
import { percent } from '../format.ts';
import type { ModelComparison, ModelRecord } from '../model-comparison.ts';
import type { Recommendation } from '../recommendations.ts';
import type { ReadingRow, ReportFigures } from '../report.ts';

const FEWEST_RUNS_EACH = 20;
/** "As well" is a first-pass rate that was at most 5 points lower, and is unlikely to be 15 lower in truth. */
const MOST_SEEN_LOSS = 0.05;
const MOST_LIKELY_LOSS = 0.15;
const LEAST_SAVING = 0.1;
const HIGH_REREADING = 0.4;
/** For each run. Less costs too little to be worth a change. */
const LEAST_REREAD_BYTES = 10_000;

export function costAdvice(figures: ReportFigures): (Recommendation | undefined)[] {
  const comparisons = figures.model_comparisons.filter(
    ({ cheaper, dearer }) => Math.min(cheaper.runs, dearer.runs) >= FEWEST_RUNS_EACH,
  );
  // A stage has one model_preference, and a comparison is better ground for it than a share of the cost.
  const settled = comparisons.some((one) => one.stage === figures.by_stage[0]?.name && modelAdvice(one));
  return [...comparisons.map(modelAdvice), settled ? undefined : dearStage(figures), ...figures.reading.map(rereading)];
}

function modelAdvice(comparison: ModelComparison): Recommendation | undefined {
  return cheaperModel(comparison) ?? falseEconomy(comparison);
}

function cheaperModel(comparison: ModelComparison): Recommendation | undefined {
  const { stage, cheaper, dearer, difference, complexities, worse_on } = comparison;
  const asGood = difference.estimate >= -MOST_SEEN_LOSS && difference.low > -MOST_LIKELY_LOSS;
  if (!asGood || cheaper.run_cost_usd > dearer.run_cost_usd * (1 - LEAST_SAVING)) return undefined;
  const unproved = COMPLEXITIES.filter((level) => !complexities.includes(level) || worse_on.includes(level));
  const change =
    unproved.length === 0
      ? { advice: `Make it the model of the ${stage} stage.`, config: `model_preference: ${cheaper.model}` }
      : {
          advice: `That is not shown for ${unproved.join(' or ')} tasks, so let the router choose for the ${stage} stage.`,
          config: 'model_preference: auto',
        };
  const finding = `At ${stage}, ${cheaper.model} did about as well as ${dearer.model} ${against(cheaper, dearer)}`;
  return { code: 'cheaper_model', finding, ...change, sample: cheaper.runs + dearer.runs };
}

function falseEconomy({ stage, cheaper, dearer, difference }: ModelComparison): Recommendation | undefined {
  if (difference.high >= 0 || cheaper.run_cost_usd < dearer.run_cost_usd) return undefined;
  return {
    code: 'false_economy',
    finding: `At ${stage}, ${cheaper.model} saved nothing over ${dearer.model} ${against(cheaper, dearer)}`,
    advice: `Its rework costs more than it saves. Give the ${stage} stage the stronger model.`,
    config: `model_preference: ${dearer.model}`,
    sample: cheaper.runs + dearer.runs,
  };
}

function against(one: ModelRecord, other: ModelRecord): string {
  return (
    `on like tasks: ${percent(one.first_pass, 1)} against ${percent(other.first_pass, 1)} at the first pass, for ` +
    `${dollars(one.run_cost_usd)} against ${dollars(other.run_cost_usd)} a run (${one.runs} and ${other.runs} runs).`
  );
}

function dearStage({ usage, cost_incomplete, by_stage }: ReportFigures): Recommendation | undefined {
  const [dearest] = by_stage;
  // A share of an unknown total means nothing.
  if (usage === null || dearest === undefined || cost_incomplete) return undefined;
  // Of two stages one always takes half, and a third that seldom runs does not change that.
  if (by_stage.filter(({ runs }) => runs >= dearest.runs / 2).length < 3) return undefined;
  const [part, whole] = [dearest.usage.cost_usd, usage.cost_usd];
  if (part <= whole / 2) return undefined;
  return {
    code: 'dear_stage',
    finding: `The ${dearest.name} stage took ${percent(part, whole)} of the cost, over ${dearest.runs} runs.`,
    advice: 'Let the router give that stage a cheaper model for easy tasks, and see whether first-pass approval holds.',
    config: 'model_preference: auto',
    sample: dearest.runs,
  };
}

function rereading({ name, runs, bytes, in_brief, read_earlier }: ReadingRow): Recommendation | undefined {
  const known = in_brief + read_earlier;
  if (known <= bytes * HIGH_REREADING || known < runs * LEAST_REREAD_BYTES) return undefined;
  return {
    code: 'high_rediscovery',
    finding: `${percent(known, bytes)} of what the ${name} stage read was already known, over ${runs} runs.`,
    advice:
      read_earlier >= in_brief
        ? 'Earlier stages had read most of it. Say in their agent files which code to pass on in key_context.'
        : 'Most of it was in its brief. Say in its agent file to work from the code shown there.',
    config: null,
    sample: runs,
  };
}
