// Is this a secret? All that is shown to an agent as code, or leaves the machine, asks here.
import { literally } from '../../support/text.ts';
import type { SecretPlace } from './shapes.ts';

export interface Secrets {
  /** In order, and none overlaps another. */
  find: (text: string) => SecretPlace[];
  /** Keeps the number of lines, and the signs of a diff. */
  mask: (text: string, standIn?: string) => string;
}

export async function secretsOf(root: string, env: NodeJS.ProcessEnv = process.env): Promise<Secrets> {
  // Loaded here, so that a command which masks nothing does not pay for the rules.
  const [{ placesByShape }, { secretValues }] = await Promise.all([import('./shapes.ts'), import('./values.ts')]);
  const known = [...(await secretValues(root, env))].map(([value, kind]) => ({ spellings: spellingsOf(value), kind }));

  function find(text: string): SecretPlace[] {
    const byValue = known.flatMap(({ spellings, kind }) =>
      [...text.matchAll(spellings)].map(({ index, 0: found }) => ({ start: index, end: index + found.length, kind })),
    );
    return merged([...byValue, ...placesByShape(text)]);
  }

  function mask(text: string, standIn = '***'): string {
    let [masked, done] = ['', 0];
    for (const { start, end } of find(text)) {
      const hidden = text.slice(start, end).replace(/(\r?\n[-+ ]?)|[^\r\n]+/g, (_, lineStart = standIn) => lineStart);
      masked += text.slice(done, start) + hidden;
      done = end;
    }
    return masked + text.slice(done);
  }
  return { find, mask };
}

function spellingsOf(value: string): RegExp {
  const inJson = (text: string): string => JSON.stringify(text).slice(1, -1);
  const hex = (letter: string): string => letter.charCodeAt(0).toString(16).padStart(4, '0');
  // Readers of env files differ on whether a backslash before a quote is kept.
  const plain = [value, value.replaceAll('\\"', '"')];
  // Python's JSON escapes all that is not ASCII.
  const json = plain.map(inJson).flatMap((text) => [text, text.replace(/[^ -~]/g, (letter) => `\\u${hex(letter)}`)]);
  const written = [...json.map(inJson), ...json, ...plain];
  // Text of unknown encoding is searched byte by byte.
  const asBytes = written.map((text) => Buffer.from(text).toString('latin1'));
  return new RegExp([...new Set([...written, ...asBytes])].map(literally).join('|'), 'g');
}

function merged(places: SecretPlace[]): SecretPlace[] {
  const apart: SecretPlace[] = [];
  for (const place of places.toSorted((a, b) => a.start - b.start)) {
    const last = apart.at(-1);
    if (last && place.start < last.end) last.end = Math.max(last.end, place.end);
    else apart.push(place);
  }
  return apart;
}
