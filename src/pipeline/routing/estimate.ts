import { type Complexity, combine, type History, type TrackRecord } from '../../protocol/history.ts';
import { estimateCost, type Prices } from '../../protocol/prices.ts';
import type { Role } from '../../protocol/roles.ts';

export interface Estimate {
  lowUsd: number;
  usualUsd: number;
  highUsd: number;
  /** How many of the project's runs it rests on. With none, it rests on `ASSUMED`. */
  runs: number;
}

export interface CostBasis {
  history: History;
  prices: Prices;
}

/** Thousands of tokens for a medium task: newly in view, written, and read again from the cache. Not measured. */
const ASSUMED: Record<Role, [number, number, number]> = {
  analyst: [25, 3, 80],
  developer: [40, 10, 400],
  specifier: [20, 5, 100],
  tester: [30, 6, 200],
  auditor: [20, 2.5, 60],
  reviewer: [20, 2.5, 40],
  custom: [20, 3, 100],
};
const SCALE: Record<Complexity, number> = { simple: 0.5, medium: 1, complex: 2 };
const SPREAD = 3;
/** The range of fewer runs than this says little, so it is widened. */
const ENOUGH_RUNS = 3;

function assumedUsd(role: Role, model: string, prices: Prices): number | undefined {
  const [fresh, written, reread] = ASSUMED[role];
  const tokens = {
    input_tokens: 0,
    cache_write_tokens: fresh * 1000,
    output_tokens: written * 1000,
    cache_read_tokens: reread * 1000,
  };
  return estimateCost(model, tokens, prices);
}

function scaled(record: TrackRecord, by: number): TrackRecord {
  return { ...record, usd: record.usd * by, lowestUsd: record.lowestUsd * by, highestUsd: record.highestUsd * by };
}

/**
 * What a stage's first pass may cost. It takes the nearest history that there is: this model on such tasks, then this
 * model on others, then other models at their difference in price. Undefined with no history and no known price.
 */
export function estimateStage(
  { history, prices }: CostBasis,
  stage: { name: string; role: Role },
  model: string,
  complexity: Complexity,
): Estimate | undefined {
  const assumed = assumedUsd(stage.role, model, prices);
  const comparable = history.flatMap((record) => {
    if (record.stage !== stage.name) return [];
    const ratio =
      record.model === model
        ? 1
        : (assumed ?? Number.NaN) / (assumedUsd(stage.role, record.model, prices) ?? Number.NaN);
    return Number.isFinite(ratio) ? [scaled(record, (ratio * SCALE[complexity]) / SCALE[record.complexity])] : [];
  });
  const sameModel = comparable.filter((record) => record.model === model);
  const choices = [sameModel.filter((record) => record.complexity === complexity), sameModel, comparable];
  const pooled = choices.flatMap((records) => (records.length > 0 ? [records.reduce(combine)] : []));
  const record = pooled.find(({ runs }) => runs >= ENOUGH_RUNS) ?? pooled.at(-1);
  if (record) {
    const widen = record.runs < ENOUGH_RUNS ? 2 : 1;
    return {
      lowUsd: record.lowestUsd / widen,
      usualUsd: record.usd / record.runs,
      highUsd: record.highestUsd * widen,
      runs: record.runs,
    };
  }
  if (assumed === undefined) return undefined;
  const usualUsd = assumed * SCALE[complexity];
  return { lowUsd: usualUsd / SPREAD, usualUsd, highUsd: usualUsd * SPREAD, runs: 0 };
}

/** Undefined if any part is. It counts as resting on history only as far as every part does. */
export function sumEstimates(estimates: readonly (Estimate | undefined)[]): Estimate | undefined {
  const known = estimates.filter((estimate) => estimate !== undefined);
  if (known.length < estimates.length) return undefined;
  const sum = (part: keyof Estimate): number => known.reduce((total, estimate) => total + estimate[part], 0);
  const runs = known.length === 0 ? 0 : Math.min(...known.map((estimate) => estimate.runs));
  return { lowUsd: sum('lowUsd'), usualUsd: sum('usualUsd'), highUsd: sum('highUsd'), runs };
}
