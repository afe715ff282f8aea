// The endings that every runner words alike.
import type { Fault, FaultKind, Reply } from '../protocol/conversation.ts';
import { oneLine } from '../support/text.ts';
import type { AgentRequest, Ending } from './runner.ts';

export const STOPPED_FAULT: Fault = { kind: 'stopped', message: 'The run was stopped.' };
export const OVER_BUDGET: Fault = { kind: 'budget', message: 'The stage has used its share of the budget.' };

/** Each client adds what it said, and has its own advice on a refused login. */
export const SERVICE_FAULTS = {
  authentication: 'The API refused the key or login.',
  billing: 'The account has no credit left.',
  model_not_found: 'The model is not available to this account.',
  quota: 'The usage limit is reached.',
  context_full: "The conversation outgrew the model's context.",
  request_rejected: 'The API rejected the request.',
  service_unavailable: 'The API is overloaded or cannot be reached.',
} satisfies Partial<Record<FaultKind, string>>;

export type ServiceFault = keyof typeof SERVICE_FAULTS;

/** For a client that takes no limits itself: why a message that has come this far may make no more requests. */
export function limitReached(
  { maxTurns, maxUsd }: AgentRequest,
  requests: number,
  spentUsd: number,
): Fault | undefined {
  if (maxUsd !== undefined && spentUsd > 0 && spentUsd >= maxUsd) return OVER_BUDGET;
  return requests >= maxTurns ? outOfTurns(maxTurns) : undefined;
}

export function outOfTurns(maxTurns: number): Fault {
  return { kind: 'turn_limit', message: `The agent used all of its ${maxTurns} turns.` };
}

/** The model was never asked, and another try would meet the same hook. */
export function promptRefused(hook: string, words: string): Fault {
  const message = `${hook} refused the stage's message: ${oneLine(words, 300) || 'it gave no reason.'}`;
  return { kind: 'request_rejected', message, isFinal: true };
}

export function faulty(fault: Fault): Reply {
  return { kind: 'fault', fault };
}

/** For a message that never reached the agent. */
export function undelivered(fault: Fault): Ending {
  return { reply: faulty(fault), reported: null };
}
