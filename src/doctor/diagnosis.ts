import type { CheckSummary } from '../protocol/evidence.ts';
import { errorCode, errorMessage, UserError } from '../support/errors.ts';

/** The next command: one of ours, less its "neuralrelay", or one for the shell. */
export type Remedy = ({ own: string } | { shell: string }) & { why: string };

export interface Diagnosis {
  topic: string;
  /** A problem would stop a run. */
  state: 'ok' | 'warning' | 'problem';
  message: string;
  result?: CheckSummary;
  /** The end of what the check printed. */
  output?: string;
  remedy?: Remedy;
}

export interface Examination {
  diagnoses: Diagnosis[];
  ready: boolean;
}

export const LOOK_AGAIN: Remedy = { own: 'doctor', why: 'look again, once that is put right' };

/** Turns a fault of the set-up into a diagnosis, so that the examination goes on. A bug of ours is thrown on. */
export function problemFrom(topic: string, error: unknown, remedy = LOOK_AGAIN): Diagnosis {
  if (!(error instanceof UserError) && errorCode(error) === undefined) throw error;
  return { topic, state: 'problem', message: errorMessage(error), remedy };
}

/** `look` says what it found, or throws what is wrong. */
export async function tried(topic: string, look: () => Promise<string>, remedy?: Remedy): Promise<Diagnosis> {
  try {
    return { topic, state: 'ok', message: await look() };
  } catch (error) {
    return problemFrom(topic, error, remedy);
  }
}
