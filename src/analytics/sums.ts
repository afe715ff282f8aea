// The parts of a tally, and how they add up.
import { totalTokens, type Usage } from '../protocol/usage.ts';
import type { Cost } from './summary.ts';

/** Rows by `keyOf` their names. */
export type SumTable<Row> = Record<string, Row>;

export interface CostSums extends Omit<Usage, 'cost_usd'> {
  nano_usd: number;
  /** How many of the parts were so. */
  estimated: number;
  incomplete: number;
}

/** Of scores in hundredths. */
export interface ScoreSums {
  of: number;
  sum: number;
  squares: number;
}

/** A cost, and the number of runs that it is for. */
export interface Share {
  runs: number;
  cost: CostSums;
}

/** Users choose these names. In brackets, none of them can be `__proto__`, or run into the next. */
export function keyOf(...names: string[]): string {
  return JSON.stringify(names);
}

/** In the order of their names, so that the order of merging never shows. */
export function rowsOf<Row>(table: SumTable<Row>): { names: string[]; row: Row }[] {
  return Object.entries(table)
    .toSorted(([a], [b]) => (a < b ? -1 : 1))
    .map(([key, row]) => ({ names: JSON.parse(key) as string[], row }));
}

export function namedRows<Row>(table: SumTable<Row>): ({ name: string } & Row)[] {
  return rowsOf(table).map(({ names: [name = ''], row }) => ({ name, ...row }));
}

interface Sums {
  [name: string]: number | Sums | undefined;
}

/** Adds every number of `more` to its place in `total`, which afterwards shares nothing with it. */
export function addTo<T extends object>(total: T, more: T): T {
  const into = total as Sums;
  for (const name in more) {
    const [known, added] = [into[name], (more as Sums)[name] ?? 0];
    into[name] =
      typeof added === 'number' ? ((known ?? 0) as number) + added : addTo((known ?? {}) as Sums, added as Sums);
  }
  return total;
}

export const NO_COST: CostSums = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  nano_usd: 0,
  estimated: 0,
  incomplete: 0,
};

export function costSums({ usage, cost_estimated, cost_incomplete }: Cost): CostSums {
  return {
    input_tokens: Math.round(usage.input_tokens),
    output_tokens: Math.round(usage.output_tokens),
    cache_read_tokens: Math.round(usage.cache_read_tokens),
    cache_write_tokens: Math.round(usage.cache_write_tokens),
    nano_usd: Math.round(usage.cost_usd * 1e9),
    estimated: Number(cost_estimated),
    incomplete: Number(cost_incomplete),
  };
}

export function costFrom({ nano_usd, estimated, incomplete, ...tokens }: CostSums): Cost {
  return {
    usage: { ...tokens, cost_usd: usdFrom(nano_usd) },
    cost_estimated: estimated > 0,
    cost_incomplete: incomplete > 0,
  };
}

/** Where not one token of the runs was seen, as when their stages were all handed out, their cost is not known. */
export function costOfRuns({ runs, cost }: Share): Cost {
  const seen = costFrom(cost);
  const isUnseen = runs > 0 && cost.nano_usd === 0 && totalTokens(seen.usage) === 0;
  return { ...seen, cost_incomplete: seen.cost_incomplete || isUnseen };
}

export function usdFrom(nanoUsd: number): number {
  return Math.round(nanoUsd) / 1e9;
}
