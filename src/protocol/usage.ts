export interface Usage {
  input_tokens: number;
  output_tokens: number;
  cache_read_tokens: number;
  cache_write_tokens: number;
  cost_usd: number;
}

export const NO_USAGE: Usage = {
  input_tokens: 0,
  output_tokens: 0,
  cache_read_tokens: 0,
  cache_write_tokens: 0,
  cost_usd: 0,
};

export function combineUsage(a: Usage, b: Usage, combine: (x: number, y: number) => number): Usage {
  return {
    input_tokens: combine(a.input_tokens, b.input_tokens),
    output_tokens: combine(a.output_tokens, b.output_tokens),
    cache_read_tokens: combine(a.cache_read_tokens, b.cache_read_tokens),
    cache_write_tokens: combine(a.cache_write_tokens, b.cache_write_tokens),
    // Rounded, so that sums of cents do not show binary noise in JSON.
    cost_usd: Math.round(combine(a.cost_usd, b.cost_usd) * 1e9) / 1e9,
  };
}

export function sumUsage(usages: readonly Usage[]): Usage {
  return usages.reduce((total, usage) => combineUsage(total, usage, (x, y) => x + y), NO_USAGE);
}

export function totalTokens(usage: Usage): number {
  return usage.input_tokens + usage.output_tokens + usage.cache_read_tokens + usage.cache_write_tokens;
}

/** For programs. Where tokens have no known price the cost is null, since 0 would say that they were free. */
export function usageJson(usage: Usage): Omit<Usage, 'cost_usd'> & { cost_usd: number | null } {
  return { ...usage, cost_usd: usage.cost_usd === 0 && totalTokens(usage) > 0 ? null : usage.cost_usd };
}

/** The bytes that a stage's tools gave it of files and searches, and how many of them were not news. */
export interface Reading {
  bytes: number;
  inBrief: number;
  /** Read by an earlier stage, and not in the brief. */
  readEarlier: number;
}

export const NOTHING_READ: Reading = { bytes: 0, inBrief: 0, readEarlier: 0 };

export function addReadings(a: Reading, b: Reading): Reading {
  return { bytes: a.bytes + b.bytes, inBrief: a.inBrief + b.inBrief, readEarlier: a.readEarlier + b.readEarlier };
}
