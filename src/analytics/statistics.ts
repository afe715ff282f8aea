import { sum } from '../support/collections.ts';

export interface Spread {
  mean: number;
  /** The sample's standard deviation. Null for one value. */
  sd: number | null;
  min: number;
  max: number;
}

export interface Successes {
  successes: number;
  trials: number;
}

const Z_95 = 1.959964;

/** Of one value or more. */
export function spreadOf(values: readonly number[]): Spread {
  const mean = sum(values) / values.length;
  const squares = sum(values.map((value) => (value - mean) ** 2));
  const sd = values.length > 1 ? Math.sqrt(squares / (values.length - 1)) : null;
  return { mean, sd, min: Math.min(...values), max: Math.max(...values) };
}

/** Wilson's 95% interval, which stays honest for few trials and at 0% or 100%. */
export function successInterval({ successes, trials }: Successes): { low: number; high: number } {
  const weight = trials + Z_95 ** 2;
  const centre = (successes + Z_95 ** 2 / 2) / weight;
  const margin = (Z_95 * Math.sqrt((successes * (trials - successes)) / trials + Z_95 ** 2 / 4)) / weight;
  return { low: successes === 0 ? 0 : centre - margin, high: successes === trials ? 1 : centre + margin };
}

/**
 * Fisher's exact test, stratified: `tasks` has two arms' tallies on each task, so that a hard task counts against
 * neither. `p` is two-sided, by doubling the lesser tail.
 */
export function compareSuccess(tasks: readonly (readonly [Successes, Successes])[]): {
  p: number;
  firstLeads: boolean;
} {
  const chances = tasks.map(([first, second]) => chancesOfFirst(first, second)).reduce(convolve, [1]);
  const seen = sum(tasks.map(([first]) => first.successes));
  const atMost = sum(chances.slice(0, seen + 1));
  const atLeast = sum(chances.slice(seen));
  return { p: Math.min(1, 2 * Math.min(atMost, atLeast)), firstLeads: atLeast < atMost };
}

/** By count: the chance that the first arm has that many of the task's successes, if the arms are alike. */
function chancesOfFirst(first: Successes, second: Successes): number[] {
  const successes = first.successes + second.successes;
  const ways = choose(first.trials + second.trials, successes);
  return Array.from(
    { length: first.trials + 1 },
    (_, own) => (choose(first.trials, own) * choose(second.trials, successes - own)) / ways,
  );
}

function choose(n: number, k: number): number {
  if (k < 0 || k > n) return 0;
  let ways = 1;
  for (let taken = 1; taken <= k; taken++) ways = (ways * (n - k + taken)) / taken;
  return ways;
}

function convolve(a: number[], b: number[]): number[] {
  return Array.from({ length: a.length + b.length - 1 }, (_, total) =>
    sum(b.map((chance, part) => chance * (a[total - part] ?? 0))),
  );
}
