// What a service in trouble answers.
import type { Response } from '../../support/scripted-api.ts';

function refusal(status: number, type: string, message: string, headers?: Record<string, string>): Response {
  return { error: { status, type, message, headers } };
}

export const BAD_KEY = refusal(401, 'authentication_error', 'invalid x-api-key');
export const NO_CREDIT = refusal(400, 'invalid_request_error', 'Your credit balance is too low to access the API.');
export const UNKNOWN_MODEL = refusal(404, 'not_found_error', 'model: unknown');
export const OVERLOADED = refusal(529, 'overloaded_error', 'Overloaded');
export const RATE_LIMITED = refusal(429, 'rate_limit_error', 'Slow down', { 'retry-after': '3600' });
export const BAD_REQUEST = refusal(400, 'invalid_request_error', 'messages.1: malformed');
export const TOO_LONG = refusal(400, 'invalid_request_error', 'prompt is too long: 1200000 tokens > 1000000 maximum');

/** The client heeds these headers only when it is logged in with a subscription. */
export function subscriptionLimit(resetsAt: Date): Response {
  return refusal(429, 'rate_limit_error', 'Limit reached', {
    'anthropic-ratelimit-unified-status': 'rejected',
    'anthropic-ratelimit-unified-reset': String(Math.floor(resetsAt.getTime() / 1000)),
    'anthropic-ratelimit-unified-representative-claim': 'five_hour',
  });
}
