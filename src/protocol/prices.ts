import type { Usage } from './usage.ts';

/** USD per million tokens. */
interface Price {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

// As Claude Code 2.1.358 prices them. For estimates only: a cost that the client reports always wins.
const PRICES: Record<string, Price> = {
  'claude-haiku-5-5': { input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01 },
  'claude-sonnet-5-6': { input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  'claude-opus-5-6': { input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
  'claude-fable-5-2': { input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 },
};

/** Undefined for a model whose price is not known. */
export function estimateCost(model: string, tokens: Omit<Usage, 'cost_usd'>): number | undefined {
  const price = PRICES[model];
  if (price === undefined) return undefined;
  const perMillion =
    tokens.input_tokens * price.input +
    tokens.output_tokens * price.output +
    tokens.cache_write_tokens * price.cacheWrite +
    tokens.cache_read_tokens * price.cacheRead;
  return perMillion / 1e6;
}
