// Limits on how often the server may be asked. A valid token answers only for its own requests, so nobody who shares
// its address, as a whole team does behind a proxy, can lock it out.
import { getConnInfo } from '@hono/node-server/conninfo';
import type { Context } from 'hono';
import { RateLimiterMemory, RateLimiterRes } from 'rate-limiter-flexible';
import { HttpError } from '../../dashboard/http-error.ts';
import { TOO_MANY_FAILURES } from '../push/wire.ts';
import { hashOf, type Token } from './tokens.ts';

export const RATES = {
  requests: { points: 300, duration: 10 },
  failures: { points: 20, duration: 60 },
};

export class RateLimits {
  readonly #requests = new RateLimiterMemory(RATES.requests);
  readonly #failures = new RateLimiterMemory(RATES.failures);

  /** Counts a request against its token, or against its address where it has none. */
  request(c: Context, token: Token | undefined): Promise<void> {
    const who = token ? `token ${token.name}` : addressOf(c);
    return charge(c, this.#requests, who, 'too_many_requests', 'There were too many requests.');
  }

  failure(c: Context): Promise<void> {
    const cause = 'The token is missing, unknown or revoked, like too many others from this address.';
    return charge(c, this.#failures, addressOf(c), TOO_MANY_FAILURES, cause);
  }
}

/** One of 4,096 buckets, so that memory does not grow with the number of addresses. */
function addressOf(c: Context): string {
  return hashOf(getConnInfo(c).remote.address ?? '').slice(0, 3);
}

async function charge(c: Context, limiter: RateLimiterMemory, who: string, code: string, cause: string): Promise<void> {
  try {
    await limiter.consume(who);
  } catch (refusal) {
    if (!(refusal instanceof RateLimiterRes)) throw refusal;
    const seconds = Math.max(1, Math.ceil(refusal.msBeforeNext / 1000));
    c.header('Retry-After', String(seconds));
    throw new HttpError(429, code, cause);
  }
}
