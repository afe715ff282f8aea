import { type Complexity, combine, type History, type TrackRecord } from '../../protocol/history.ts';
import { estimateCost, type Prices } from '../../protocol/prices.ts';
import type { Role } from '../../protocol/roles.ts';
import { NO_USAGE, type Usage } from '../../protocol/usage.ts';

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

/** The tokens of a medium task. Not measured. */
const ASSUMED: Record<Role, Partial<Usage>> = {
  analyst: { cache_write_tokens: 25_000, output_tokens: 3000, cache_read_tokens: 80_000 },
  developer: { cache_write_tokens: 40_000, output_tokens: 10_000, cache_read_tokens: 400_000 },
  specifier: { cache_write_tokens: 20_000, output_tokens: 5000, cache_read_tokens: 100_000 },
  tester: { cache_write_tokens: 30_000, output_tokens: 6000, cache_read_tokens: 200_000 },
  auditor: { cache_write_tokens: 20_000, output_tokens: 2500, cache_read_tokens: 60_000 },
  reviewer: { cache_write_tokens: 20_000, output_tokens: 2500, cache_read_tokens: 40_000 },
  custom: { cache_write_tokens: 20_000, output_tokens: 3000, cache_read_tokens: 100_000 },
};
const SCALE: Record<Complexity, number> = { simple: 0.5, medium: 1, complex: 2 };
const SPREAD = 3;
/** The range of fewer runs than this says little, so it is widened. */
const ENOUGH_RUNS = 3;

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
  const assumedUsd = (one: string): number | undefined =>
    estimateCost(one, { ...NO_USAGE, ...ASSUMED[stage.role] }, prices);
  const assumed = assumedUsd(model);
  const comparable = history.flatMap((record) => {
    if (record.stage !== stage.name) return [];
    const ratio = record.model === model ? 1 : (assumed ?? Number.NaN) / (assumedUsd(record.model) ?? Number.NaN);
    return Number.isFinite(ratio) ? [scaled(record, (ratio * SCALE[complexity]) / SCALE[record.complexity])] : [];
  });
  const sameModel = comparable.filter((record) => record.model === model);
  const choices = [sameModel.filter((record) => record.complexity === complexity), sameModel, comparable];
  const pooled = choices.flatMap((records) => (records.length > 0 ? [records.reduce(combine)] : []));
  const record = pooled.find(({ runs }) => runs >= ENOUGH_RUNS) ?? pooled.at(-1);
  if (record) {
    const widen = record.runs < ENOUGH_RUNS ? 2 : 1;
    const { lowestUsd, usd, highestUsd, runs } = record;
    return { lowUsd: lowestUsd / widen, usualUsd: usd / runs, highUsd: highestUsd * widen, runs };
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
