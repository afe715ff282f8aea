// Which secrets does a change add? The probe, the commit and the push all ask here.
import { unique } from '../../support/collections.ts';
import { digest } from '../../support/digest.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { Secrets } from './detector.ts';

/** What one file gains. None of it gives a value away. */
export interface AddedSecrets {
  path: string;
  lines: number[];
  /** The variables that have these values or, failing any, the rules that found them. */
  kinds: string[];
  /** Whether any is a value that the project really has. */
  live: boolean;
  /** Tells one set of made-up keys from another. */
  fingerprint?: string;
}

/** A place that may be new. `core` is its longest line, by which it is known again after a move. */
export interface SecretSighting {
  path: string;
  line: number;
  kind: string;
  live: boolean;
  core: string;
}

export function sightingsIn(secrets: Secrets, path: string, text: string): SecretSighting[] {
  let [line, counted] = [1, 0];
  return secrets.find(text).flatMap(({ start, end, kind, certainty }) => {
    if (certainty === 'doubtful' || certainty === 'cut') return [];
    line += text.slice(counted, start).split('\n').length - 1;
    counted = start;
    const lines = text.slice(start, end).split(/\s*\n\s*/);
    const core = lines.reduce((longest, one) => (one.length > longest.length ? one : longest));
    return { path, line, kind, live: certainty === 'live', core };
  });
}

export function byFile(sightings: readonly SecretSighting[]): AddedSecrets[] {
  return unique(sightings.map(({ path }) => path)).map((path) => {
    const all = sightings.filter((sighting) => sighting.path === path);
    const live = all.some((sighting) => sighting.live);
    const worst = all.filter((sighting) => sighting.live === live);
    return {
      path,
      lines: unique(worst.map(({ line }) => line)),
      kinds: unique(worst.map(({ kind }) => kind)),
      live,
      ...(!live && { fingerprint: digest(unique(all.map(({ core }) => core)).toSorted()) }),
    };
  });
}

/** "src/pay.js:3 (STRIPE_KEY), ...". */
export function placesText(found: readonly AddedSecrets[]): string {
  const places = found.map(({ path, lines, kinds }) => `${path}:${lines[0]} (${listSome(kinds, 3)})`);
  return oneLine(listSome(unique(places), 5));
}
