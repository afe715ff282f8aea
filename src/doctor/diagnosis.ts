import { errorCode, errorMessage, UserError } from '../support/errors.ts';
import type { Suggestion } from '../views/layout/document.ts';

export interface Diagnosis {
  topic: string;
  /** A problem would stop a run. */
  state: 'ok' | 'warning' | 'problem';
  message: string;
  /** The end of what a check printed. */
  output?: string;
  /** The next command. For a problem that names none, it is `doctor` again. */
  remedy?: Suggestion;
}

export function ok(topic: string, message: string): Diagnosis {
  return { topic, state: 'ok', message };
}

export function warning(topic: string, message: string, remedy?: Suggestion): Diagnosis {
  return { topic, state: 'warning', message, remedy };
}

/** Turns a fault of the set-up into a diagnosis, so that the examination goes on. A bug of ours is thrown on. */
export function problemFrom(topic: string, error: unknown, remedy?: Suggestion): Diagnosis {
  if (!(error instanceof UserError) && errorCode(error) === undefined) throw error;
  return { topic, state: 'problem', message: errorMessage(error), remedy };
}

/** `look` says what it found, or throws what is wrong. */
export async function tried(
  topic: string,
  look: () => string | Promise<string>,
  remedy?: Suggestion,
): Promise<Diagnosis> {
  try {
    return ok(topic, await look());
  } catch (error) {
    return problemFrom(topic, error, remedy);
  }
}

export function isReady(diagnoses: readonly Diagnosis[]): boolean {
  return diagnoses.every(({ state }) => state !== 'problem');
}
