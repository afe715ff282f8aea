import type { Usage } from './usage.ts';

/** USD per million tokens. */
export interface Price {
  input: number;
  output: number;
  cacheWrite: number;
  cacheRead: number;
}

/** The user's own, by model id or alias. */
export type Prices = Record<string, Price>;

/** Cheapest first. */
export const TIERS = ['haiku', 'sonnet', 'opus', 'fable'] as const;
export type Tier = (typeof TIERS)[number];

// As Claude Code 2.1.358 names and prices them. For estimates only: a cost that the client reports always wins.
const MODELS: Record<Tier, Price & { id: string }> = {
  haiku: { id: 'claude-haiku-5-5', input: 0.1, output: 0.5, cacheWrite: 0.125, cacheRead: 0.01 },
  sonnet: { id: 'claude-sonnet-5-6', input: 2, output: 10, cacheWrite: 2.5, cacheRead: 0.1 },
  opus: { id: 'claude-opus-5-6', input: 4, output: 20, cacheWrite: 5, cacheRead: 0.2 },
  fable: { id: 'claude-fable-5-2', input: 8, output: 40, cacheWrite: 10, cacheRead: 0.2 },
};

export function isTier(model: string): model is Tier {
  return Object.hasOwn(MODELS, model);
}

function priceOf(model: string, own: Prices): Price | undefined {
  const tier = TIERS.find((name) => name === model || MODELS[name].id === model);
  const named = [model, ...(tier ? [tier, MODELS[tier].id] : [])].find((name) => Object.hasOwn(own, name));
  return named === undefined ? tier && MODELS[tier] : own[named];
}

/** Undefined for a model whose price is not known. */
export function estimateCost(model: string, tokens: Omit<Usage, 'cost_usd'>, own: Prices = {}): number | undefined {
  const price = priceOf(model, own);
  return price && costAt(price, tokens);
}

/** The dearest model of an ordinary run. Tokens with no known price count against a limit as if they were its. */
export const STAND_IN: Tier = 'opus';

export function standInCost(tokens: Omit<Usage, 'cost_usd'>): number {
  return costAt(MODELS[STAND_IN], tokens);
}

function costAt(price: Price, tokens: Omit<Usage, 'cost_usd'>): number {
  const perMillion =
    tokens.input_tokens * price.input +
    tokens.output_tokens * price.output +
    tokens.cache_write_tokens * price.cacheWrite +
    tokens.cache_read_tokens * price.cacheRead;
  return perMillion / 1e6;
}

/** Only nothing is shown as nothing. */
export function dollars(amount: number): string {
  return `$${amount > 0 && amount < 0.01 ? Math.max(amount, 0.0001).toFixed(4) : amount.toFixed(2)}`;
}
