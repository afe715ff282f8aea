// How much stands behind a claim, and behind a run. Every view, brief and JSON takes its words from here.

import { groupBy } from '../support/collections.ts';
import type { Claim, Doubt } from './claims.ts';
import type { MeasuredTest } from './evidence.ts';

/** Weakest first. */
export const STRENGTHS = ['word', 'tests_pass', 'verified'] as const;
export type Strength = (typeof STRENGTHS)[number];

/** As they follow "pass", or a number of claims. */
export const STRENGTH_WORDS: Record<Strength, string> = {
  verified: 'verified by tests',
  tests_pass: 'unproven by the tests cited',
  word: "on an agent's word",
};

export const DOUBT_WORDS: Record<Doubt, string> = {
  misses_it: 'Its tests pass, but do not run the change',
  asserts_nothing: 'Its tests pass, but assert nothing',
  unseen: 'Its tests pass, but were not seen to run the change',
};

/** Why these passing tests do not verify a claim. Undefined where they do. */
export function doubtOf(tests: readonly Pick<MeasuredTest, 'bearing'>[]): Doubt | undefined {
  const bearings = tests.map(({ bearing }) => bearing ?? 'unseen');
  if (bearings.includes('runs_it')) return undefined;
  return (['unseen', 'misses_it', 'asserts_nothing'] as const).find((doubt) => bearings.includes(doubt));
}

export function strengthOf({ verified, doubt }: Pick<Claim, 'verified' | 'doubt'>): Strength {
  if (verified) return 'verified';
  return doubt === undefined ? 'word' : 'tests_pass';
}

/** The claims of one kind and status, as a run's summary counts them. */
export interface ClaimCount {
  kind: string;
  status: string;
  count: number;
  verified: number;
}

/** How many of a run's criteria are verified. */
export type Verification = 'all' | 'some' | 'none';

/** A run that states no criterion goes by its properties and gaps, and is never verified whole. */
export function verificationOf(counts: readonly ClaimCount[]): Verification {
  const criteria = counts.filter(({ kind }) => kind === 'AC');
  const isShown = ({ status, verified }: ClaimCount): boolean => status === 'pass' && verified > 0;
  if (!(criteria.length > 0 ? criteria : counts).some(isShown)) return 'none';
  return criteria.length > 0 && criteria.every((one) => isShown(one) && one.verified === one.count) ? 'all' : 'some';
}

export function countClaims(claims: readonly Pick<Claim, 'kind' | 'status' | 'verified' | 'twin'>[]): ClaimCount[] {
  const counted = claims.filter(({ twin }) => twin === undefined);
  return [...groupBy(counted, ({ kind, status }) => `${kind} ${status}`).values()].map((group) => {
    const [{ kind, status }] = group;
    return { kind, status, count: group.length, verified: group.filter(({ verified }) => verified).length };
  });
}

/** Whether a run ended well with no criterion verified, so that its status alone would say too much. */
export function isUnproven(status: string, counts: readonly ClaimCount[]): boolean {
  return (status === 'approved' || status === 'passed') && verificationOf(counts) === 'none';
}

/** Follows the status of such a run, wherever that is shown. */
export const UNPROVEN = 'not verified';
