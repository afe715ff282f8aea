import { type FilePlace, quote, refuse } from './problems.ts';
import { didYouMean } from './spelling.ts';
import type { Value } from './yaml-tree.ts';

/** Gives what a value means, or records why it has no meaning and gives undefined. */
export type Reader<T> = (value: Value) => T | undefined;

/** A name that is looked up later, and where to complain if that fails. */
export type Mention = FilePlace & { text: string };

export function expected(value: Value, what: string, advice = ''): undefined {
  const kinds = { empty: 'nothing', list: 'a list', map: 'a block of keys' };
  const got = value.kind === 'text' ? quote(value.text) : kinds[value.kind];
  return value.reject(`${value.label}: expected ${what}, got ${got}.${advice}`);
}

/** A scalar's text; empty for anything else. */
export function valueText(value: Value): string {
  return value.kind === 'text' ? value.text : '';
}

/** One of some words, in any case. `shown` leaves synonyms out of the message. */
function choice<T>(meanings: Record<string, T>, shown = Object.keys(meanings).join(', ')): Reader<T> {
  return (value) => {
    const word = valueText(value).toLowerCase();
    if (Object.hasOwn(meanings, word)) return meanings[word];
    return expected(value, shown, didYouMean(word, Object.keys(meanings)));
  };
}

export function oneOf<T extends string>(words: readonly T[]): Reader<T> {
  const shown = words.length === 1 ? words.join('') : `${words.slice(0, -1).join(', ')} or ${words.at(-1)}`;
  return choice(Object.fromEntries(words.map((word) => [word, word])), shown);
}

const YES = ['true', 'yes', 'y', 'on', 'enabled', '1'];
const NO = ['false', 'no', 'n', 'off', 'disabled', 'none', '0'];

/** Yes or no in the usual spellings, and in a setting's own. The first of each is the one that messages show. */
export function flag(yes: string[] = [], no: string[] = []): Reader<boolean> {
  const [on, off] = [yes.concat(YES), no.concat(NO)];
  const meanings = Object.fromEntries([...on, ...off].map((word) => [word, on.includes(word)]));
  return choice(meanings, `${on[0]} or ${off[0]}`);
}

export function wholeNumber(least: number, most: number): Reader<number> {
  return (value) => {
    // "2.0" is 2, but "1.000" may be a thousand.
    const number = /^\+?\d+(\.00?)?$/.test(valueText(value)) ? Number(valueText(value)) : Number.NaN;
    return number >= least && number <= most ? number : expected(value, `a whole number from ${least} to ${most}`);
  };
}

const HOUR_MS = 3_600_000;
const UNITS: [RegExp, number][] = [
  [/^(ms|milliseconds?)$/, 1],
  [/^(s|secs?|seconds?)$/, 1000],
  [/^(m|mins?|minutes?)$/, 60_000],
  [/^(h|hrs?|hours?)$/, HOUR_MS],
];

/** In milliseconds. */
export const durationMs: Reader<number> = (value) => {
  const text = valueText(value).toLowerCase();
  const what = 'a duration such as 90s, 6m or 1h30m';
  if (/^\d{1,12}(\.\d+)?$/.test(text)) {
    return expected(value, what, ` A bare number could be seconds or minutes: write ${text}s or ${text}m.`);
  }
  if (!/^(\d{1,12}(\.\d+)? ?[a-z]+ ?){1,4}$/.test(text)) return expected(value, what);
  let total = 0;
  for (const [, amount, unit = ''] of text.matchAll(/([\d.]+) ?([a-z]+)/g)) {
    const size = UNITS.find(([spelling]) => spelling.test(unit))?.[1];
    if (size === undefined) return expected(value, what);
    total += Number(amount) * size;
  }
  return total >= 1 && total <= 24 * HOUR_MS ? Math.round(total) : expected(value, 'a duration above 0, up to 24h');
};

/** Safe in a file name and on a terminal. */
export function isName(text: string): boolean {
  return /^[\p{L}\p{N}_][\p{L}\p{M}\p{N} ._-]{0,63}$/u.test(text) && !text.includes('..');
}

export const NAME_RULE = 'a name of up to 64 letters, digits, spaces, ".", "-" and "_"';

export const safeName: Reader<Mention> = (value) =>
  value.kind === 'text' && isName(value.text) ? value : expected(value, NAME_RULE);

export const mention: Reader<Mention> = (value) =>
  value.kind === 'text' && value.text !== '' ? value : expected(value, 'a name');

/** A list; one item may stand without its dash. */
export function oneOrMore<T>(reader: Reader<T>): Reader<T[]> {
  return (value) => {
    const items = value.kind === 'list' ? value.items : [value];
    return items.filter(({ kind }) => kind !== 'empty').flatMap((item) => reader(item) ?? []);
  };
}

/** Names in a list, or in one text with `separator` between them. */
export function mentionsSplitAt(separator: RegExp): Reader<Mention[]> {
  const split = (item: Mention): Mention[] =>
    item.text.split(separator).map((text) => ({ ...item, text: text.trim() }));
  return (value) =>
    oneOrMore(mention)(value)
      ?.flatMap(split)
      .filter(({ text }) => text !== '');
}

/** A shell command, or the start of one. */
export const command: Reader<string> = (value) => {
  const text = valueText(value);
  const advice = value.kind === 'text' ? '' : ' Write it as one piece of text, in single quotes.';
  if (text === '') return expected(value, 'a command', advice);
  if (/[^\P{Cc}\t\n]|\p{Bidi_Control}/u.test(text)) return expected(value, 'a command without control characters');
  if (/(^|[\s=])[“”„‘’]/.test(text)) {
    return expected(value, 'a command with straight quotes', ' A shell does not take curly ones for quotes.');
  }
  return text;
};

/** A flag's text, read as a key's would be. The reader must reject all that it has no meaning for, which throws. */
export function readFlag<T>(label: string, text: string, reader: Reader<T>): T {
  return reader({ kind: 'text', text: text.trim(), quoted: false, label, line: 0, reject: refuse }) as T;
}
