// Reading a block of keys, each by its own reader.
import { type FilePlace, quote } from './problems.ts';
import { expected, type Reader, valueText } from './readers.ts';
import { didYouMean } from './spelling.ts';
import type { Value } from './yaml-tree.ts';

export type Readers = Record<string, Reader<unknown>>;
export type FieldValues<R extends Readers> = { [Key in keyof R]?: NonNullable<ReturnType<R[Key]>> };

/** What is wrong with a key that has no reader; undefined lets it pass. */
type UnknownKey = (key: string, known: string[]) => string | undefined;

/** A block of keys. One that is left empty counts as absent, and so does a block that could not be parsed. */
export function readFields<R extends Readers>(
  value: Value | undefined,
  readers: R,
  unknownKey: UnknownKey,
): FieldValues<R> {
  if (value === undefined || value.kind === 'empty') return {};
  if (value.kind !== 'map') {
    const advice = /:\S/.test(valueText(value)) ? ' Put a space after each colon.' : '';
    return expected(value, `"key: value" lines (${Object.keys(readers).join(', ')})`, advice) ?? {};
  }
  const fields: Record<string, unknown> = {};
  for (const { key, place, value: given } of value.entries) {
    const reader = Object.hasOwn(readers, key) ? readers[key] : undefined;
    const complaint = reader === undefined ? unknownKey(key, Object.keys(readers)) : undefined;
    if (complaint !== undefined) place.reject(complaint);
    const meaning = given.kind === 'empty' ? undefined : reader?.(given);
    if (meaning !== undefined) fields[key] = meaning;
  }
  return fields as FieldValues<R>;
}

/** Refuses every other key. `homes` has the keys of other blocks, by where they belong. */
export function onlyKeys(where: string, homes: Record<string, string[]> = {}): UnknownKey {
  return (key, known) => {
    const home = Object.entries(homes).find(([, keys]) => keys.includes(key))?.[0];
    const advice = home === undefined ? didYouMean(key, known) : ` It belongs ${home}.`;
    return `unknown key ${quote(key)} ${where}.${advice || ` Expected one of: ${known.join(', ')}.`}`;
  };
}

/** Records each of `keys` that a block lacks, unless a misspelt key has already been pointed to it. */
export function requireKeys(value: Value, keys: string[], example: string): void {
  if (value.kind !== 'map') return;
  for (const key of keys) {
    const entry = value.entries.find((candidate) => candidate.key === key);
    const isMisspelt = entry === undefined && value.entries.some((other) => didYouMean(other.key, [key]) !== '');
    if (!isMisspelt && (entry === undefined || entry.value.kind === 'empty')) {
      value.reject(`"${key}" is missing. Expected something like ${example}`);
    }
  }
}

/** Names become folders, and some file systems take no notice of case. */
export function rejectNamesakes(named: readonly { name: string; place: FilePlace }[], what: string): void {
  for (const one of named) {
    const first = named.find((other) => other.name.toLowerCase() === one.name.toLowerCase()) ?? one;
    const clash = `the ${what} on line ${first.place.line} is also called ${quote(first.name)}`;
    if (first !== one) one.place.reject(`${clash}. Names must differ.`);
  }
}
