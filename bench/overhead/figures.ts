/** A measured value, and the most that it should be. */
export interface Target {
  name: string;
  value: number;
  limit: number;
}

export interface Outcome {
  rows: Record<string, Record<string, number | string>>;
  note: string;
  targets: Target[];
}

export function median(values: readonly number[]): number {
  const sorted = values.toSorted((a, b) => a - b);
  const middle = (sorted.length - 1) / 2;
  return ((sorted[Math.floor(middle)] ?? Number.NaN) + (sorted[Math.ceil(middle)] ?? Number.NaN)) / 2;
}

export function spread(times: readonly number[]): Record<string, number> {
  return {
    'median ms': Math.round(median(times)),
    least: Math.round(Math.min(...times)),
    most: Math.round(Math.max(...times)),
  };
}

/** One result for each round. What is compared belongs in one round, so that a change of load strikes all alike. */
export async function inRounds<T>(rounds: number, round: () => Promise<T>): Promise<T[]> {
  const results: T[] = [];
  while (results.length < rounds) results.push(await round());
  return results;
}
