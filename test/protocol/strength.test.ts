import { expect, it } from 'vitest';
import { countClaims, doubtOf, isUnproven, verificationOf } from '../../src/protocol/strength.ts';

const VERIFIED = { kind: 'AC', status: 'pass', verified: true } as const;
const SAID = { ...VERIFIED, verified: false };

it.each([
  [['misses_it', 'runs_it'], undefined],
  [['misses_it', undefined], 'unseen'],
  [['asserts_nothing', 'misses_it'], 'misses_it'],
  [['asserts_nothing'], 'asserts_nothing'],
] as const)('doubts a claim whose tests are %j for %s', (bearings, doubt) => {
  expect(doubtOf(bearings.map((bearing) => ({ bearing })))).toBe(doubt);
});

it.each([
  ['all', [VERIFIED, { ...SAID, kind: 'G' }]],
  ['some', [VERIFIED, SAID]],
  ['some', [VERIFIED, { ...SAID, status: 'open' }]],
  ['some', [{ ...VERIFIED, kind: 'P' }]],
  ['none', [SAID, { ...VERIFIED, kind: 'P' }]],
  ['none', [{ ...VERIFIED, status: 'fail' }]],
  ['none', []],
] as const)('finds %s of a run verified, with %j', (expected, claims) => {
  expect(verificationOf(countClaims(claims))).toBe(expected);
});

it('qualifies only a status that could be taken for proof', () => {
  const statuses = ['approved', 'passed', 'needs_attention', 'running'];
  expect(statuses.filter((status) => isUnproven(status, []))).toEqual(['approved', 'passed']);
});
