// The endings that every runner words alike.
import type { Fault, Reply } from '../protocol/conversation.ts';
import type { Ending } from './runner.ts';

export const STOPPED_FAULT: Fault = { kind: 'stopped', message: 'The run was stopped.' };
export const OVER_BUDGET: Fault = { kind: 'budget', message: 'The stage has used its share of the budget.' };

export function outOfTurns(maxTurns: number): Fault {
  return { kind: 'turn_limit', message: `The agent used all of its ${maxTurns} turns.` };
}

export function faulty(fault: Fault): Reply {
  return { kind: 'fault', fault };
}

/** For a message that never reached the agent. */
export function undelivered(fault: Fault): Ending {
  return { reply: faulty(fault), reported: null };
}
