import { createHash } from 'node:crypto';
import { BAD_KEY, NO_CREDIT, OVERLOADED, RATE_LIMITED } from '../../test/lifecycle/support/api-faults.ts';
import type { Response } from '../../test/support/scripted-api.ts';

/** Repeated by weight. */
const BLOWS = ['kill engine', 'kill engine', 'kill group', 'kill client', 'kill client', 'stop', 'Ctrl-C'] as const;
export type Blow = (typeof BLOWS)[number];

/** One that `lasts` goes on until the CLI has exited. */
const OUTAGES: { name: string; response: Response; lasts: boolean }[] = [
  { name: 'bad key', response: BAD_KEY, lasts: true },
  { name: 'no credit', response: NO_CREDIT, lasts: true },
  { name: 'rate limit', response: RATE_LIMITED, lasts: true },
  { name: 'overload', response: OVERLOADED, lasts: false },
  { name: 'dropped stream', response: { breaks: 'drop-late' }, lasts: false },
  { name: 'hung stream', response: { breaks: 'hang' }, lasts: false },
];
const OUTAGE_SHARE = 0.25;
/** The rest have a check that only sleeps, which keeps the benchmark to minutes. */
const REAL_TESTS_SHARE = 0.2;
const LONGEST_DELAY_MS = 120;
const LONGEST_START_UP_MS = 700;

export interface Plot {
  check: string;
  /** Timed by the journal and then the clock, so that it falls all over a run on a machine of any speed. */
  blow?: { name: Blow; afterEvents: number; delayMs: number };
  outage?: (typeof OUTAGES)[number] & { atRequest: number };
}

export const CALM: Plot = { check: 'sleep 0.1' };

/** The same `seed` gives the same plot. `calm` is the size of a run in which nothing goes wrong. */
export function drawPlot(seed: string, calm: { events: number; requests: number }): Plot {
  const random = (purpose: string): number =>
    createHash('sha256').update(`${seed} ${purpose}`).digest().readUInt32BE() / 2 ** 32;
  const below = (limit: number, purpose: string): number => Math.floor(random(purpose) * limit);
  const check = random('check') < REAL_TESTS_SHARE ? 'node --test' : CALM.check;
  const outage = OUTAGES[below(OUTAGES.length, 'outage')];
  if (outage && random('kind') < OUTAGE_SHARE) {
    return { check, outage: { ...outage, atRequest: below(calm.requests, 'request') } };
  }
  const name = BLOWS[below(BLOWS.length, 'blow')] ?? BLOWS[0];
  const afterEvents = below(calm.events, 'events');
  return {
    check,
    blow: { name, afterEvents, delayMs: below(afterEvents === 0 ? LONGEST_START_UP_MS : LONGEST_DELAY_MS, 'delay') },
  };
}
