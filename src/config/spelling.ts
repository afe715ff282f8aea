import { distance } from 'fastest-levenshtein';
import { unique } from '../support/collections.ts';
import { listSome } from '../support/text.ts';

const squash = (word: string): string => word.toLowerCase().replace(/[^\p{L}\p{N}]/gu, '');
const letters = (word: string): string => word.split('').sort().join('');

/** The known word that `word` is almost surely a typo of. Strict, for where unknown words are allowed. */
export function typoOf(word: string, known: readonly string[]): string | undefined {
  const typed = squash(word);
  return byDistance(typed, known).find((candidate) => {
    const meant = squash(candidate);
    const edits = distance(typed, meant);
    return edits <= (meant.length >= 7 ? 2 : 1) || (edits === 2 && letters(typed) === letters(meant));
  });
}

/** ` Did you mean "x"?`, or nothing. Generous, for where `word` is wrong anyway. */
export function didYouMean(word: string, known: readonly string[]): string {
  const typed = squash(word);
  const meant = byDistance(typed, known).find((candidate) => {
    const other = squash(candidate);
    const overlaps = Math.min(typed.length, other.length) >= 3 && (other.includes(typed) || typed.includes(other));
    return overlaps || distance(typed, other) <= Math.max(1, Math.floor(other.length / 3));
  });
  const best = typoOf(word, known) ?? meant;
  return best === undefined ? '' : ` Did you mean "${best}"?`;
}

/** The end of a message about a name that is none of `known`, which are `what`. */
export function amongKnown(name: string, known: readonly string[], what: string): string {
  return `${didYouMean(name, known)} The ${what} are: ${listSome(unique(known), 40)}.`;
}

function byDistance(typed: string, known: readonly string[]): string[] {
  // Nothing this long is a typo, and comparing it would be slow. An empty word is near to any short one.
  if (typed === '' || typed.length > 100) return [];
  const scored = known.map((word) => ({ word, edits: distance(typed, squash(word)) }));
  return scored.sort((a, b) => a.edits - b.edits).map(({ word }) => word);
}
