// In rework, a stage's old conversation knows the code, and a fresh one is smaller. Whichever costs less is used.
import type { Continuation, Run } from '../chain/run.ts';
import { estimateCost } from '../protocol/prices.ts';
import { roleAt } from '../protocol/roles.ts';
import { NO_USAGE } from '../protocol/usage.ts';

// Assumptions, not measurements. The choice is mostly decided by whether the cache is warm, and little by these.
const REWORK_REQUESTS = 4;
const ITEM_TOKENS = 1500;
/** The share of what the developer read and wrote that a fresh one must be shown or read again. */
const NEEDED_AGAIN = 0.5;

const MINUTE = 60_000;
/** The next request is a few seconds off, and a cache that has just expired costs the whole conversation. */
const MARGIN_MS = 20_000;

/** Undefined where there is no conversation to go on with. */
export function chooseContinuation(run: Run, position: number, model: string): Continuation | undefined {
  const earlier = run.stages.findLast((stage) => stage.position === position);
  if (!earlier?.context || !earlier.conversation || earlier.model !== model) return undefined;
  if (!['developer', 'tester'].includes(roleAt(run.plan.stages, position))) return undefined;

  const { first, latest, at, longCache } = earlier.context;
  const warm = Date.parse(run.updatedAt) - Date.parse(at) < (longCache ? 60 : 5) * MINUTE - MARGIN_MS;
  const cost = (cached: number, uncached: number): number | undefined => {
    const read = cached + (REWORK_REQUESTS - 1) * (cached + uncached);
    const tokens = { ...NO_USAGE, cache_write_tokens: uncached, cache_read_tokens: read };
    return estimateCost(earlier.servedBy ?? model, tokens, run.plan.settings.prices);
  };
  const continueUsd = warm ? cost(latest, ITEM_TOKENS) : cost(0, latest + ITEM_TOKENS);
  const freshUsd = cost(0, first + ITEM_TOKENS + NEEDED_AGAIN * (latest - first));
  if (continueUsd === undefined || freshUsd === undefined) return undefined;
  return { continues: continueUsd < freshUsd, warm, continueUsd, freshUsd };
}
