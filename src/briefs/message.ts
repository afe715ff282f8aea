// Puts a message to an agent together, within its bound.
import { LIMITS } from '../protocol/limits.ts';
import { bytesOfParts, everyLineWithin, fitted } from '../support/bounds.ts';
import { joinSections } from './markup.ts';

/**
 * A section. Where the message is too long, a plain one may lose its last lines. What the agent must answer for is
 * `owed`, and keeps every line. The user's `own` words are never cut, and do not count.
 */
export type MessagePart = string | false | undefined | { text: string; is: 'owed' | 'own' };

export interface MessageText {
  text: string;
  /** Set where `text` was cut. It is to be kept in the file that `text` names. */
  whole?: string;
}

/** Enough for the start of each of the most claims that a stage can owe. */
const OWED_BYTES = LIMITS.messageBytes / 2;

export function messageText(parts: readonly MessagePart[], wholeFile: string): MessageText {
  const given = parts.flatMap((part) => (typeof part === 'object' ? part : { text: part || '', is: 'plain' }));
  const sections = given.filter(({ text }) => text !== '');
  const textsOf = (kind: string): string[] => sections.filter(({ is }) => is === kind).map(({ text }) => text);
  const whole = joinSections(sections.map(({ text }) => text));
  if (bytesOfParts([...textsOf('plain'), ...textsOf('owed')]) <= LIMITS.messageBytes) return { text: whole };

  const rest = `The whole message is in ${wholeFile}`;
  const owed = textsOf('owed').map((text) => everyLineWithin(text, OWED_BYTES, rest));
  const plain = fitted(textsOf('plain'), LIMITS.messageBytes - bytesOfParts(owed), rest);
  const short = sections.map(({ text, is }) => (is === 'own' ? text : (is === 'owed' ? owed : plain).shift()));
  return { text: joinSections(short), whole };
}
