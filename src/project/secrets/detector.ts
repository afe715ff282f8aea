// Is this a secret? All that is shown to an agent, is committed or leaves the machine asks here.
import { type Extent, fragmentsOf, spellingsOf } from './spellings.ts';

export interface SecretPlace extends Extent {
  /** The rule that found it, or the variable that has it. Never the value. */
  kind: string;
  /**
   * `live` is a value that this project has, and `likely` has the shape of a key. `cut` is a piece of either, and
   * `doubtful` may as well be a setting or a placeholder. Those two are masked, and block nothing.
   */
  certainty: 'live' | 'likely' | 'cut' | 'doubtful';
}

export interface Secrets {
  /** In order. They may overlap, as a URL and its password do. */
  find: (text: string) => SecretPlace[];
  /** Keeps the number of lines, and the signs of a diff. `only` picks the places to mask. */
  mask: (text: string, standIn?: string, only?: (place: SecretPlace) => boolean) => string;
}

export async function secretsOf(
  root: string | string[],
  env: NodeJS.ProcessEnv = process.env,
  inPlaceOf?: ReadonlyMap<string, string>,
): Promise<Secrets> {
  // Loaded here, so that a command which masks nothing does not pay for the rules.
  const [{ placesByShape }, { secretValues }] = await Promise.all([import('./shapes.ts'), import('./values.ts')]);
  const known = (await secretValues([root].flat(), env, inPlaceOf)).map((one) => ({
    ...one,
    spellings: spellingsOf(one.value),
  }));

  function find(text: string): SecretPlace[] {
    const byValue = known.flatMap(({ value, name: kind, doubtful, spellings }) => [
      ...spellings
        .flatMap((spelling) => [...text.matchAll(spelling)])
        .map(({ index, 0: found }): SecretPlace => {
          return { start: index, end: index + found.length, kind, certainty: doubtful ? 'doubtful' : 'live' };
        }),
      ...(doubtful ? [] : fragmentsOf(value, text)).map((span): SecretPlace => ({ ...span, kind, certainty: 'cut' })),
    ]);
    return [...byValue, ...placesByShape(text)].toSorted((a, b) => a.start - b.start);
  }

  function mask(text: string, standIn = '***', only: (place: SecretPlace) => boolean = () => true): string {
    let [masked, done] = ['', 0];
    for (const { start, end } of merged(find(text).filter(only))) {
      const hidden = text.slice(start, end).replace(/(\r?\n[-+ ]?)|[^\r\n]+/g, (_, lineStart = standIn) => lineStart);
      masked += text.slice(done, start) + hidden;
      done = end;
    }
    return masked + text.slice(done);
  }
  return { find, mask };
}

function merged(places: readonly Extent[]): Extent[] {
  const apart: Extent[] = [];
  for (const { start, end } of places) {
    const last = apart.at(-1);
    if (last && start <= last.end) last.end = Math.max(last.end, end);
    else apart.push({ start, end });
  }
  return apart;
}
