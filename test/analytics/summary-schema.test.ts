import { expect, it } from 'vitest';
import { runSummarySchema } from '../../src/analytics/summary-schema.ts';
import { aCost, aStage, aSummary, inventSummaries } from '../support/summaries.ts';

it('takes a summary as it is', () => {
  const runs = [...inventSummaries({ runs: 100, legacy: 0.1 })];
  expect(runs.map((run) => runSummarySchema.parse(run))).toEqual(runs);
});

it("keeps a later release's codes, and drops its new fields", () => {
  const later = aSummary({ status: 'queued', findings: { new_kind: 1 }, stages: [aStage({ role: 'planner' })] });
  expect(runSummarySchema.parse({ ...later, diff: 'secret' })).toEqual(later);
});

it('stores times in UTC', () => {
  const { started_at } = runSummarySchema.parse(aSummary({ started_at: '2026-03-01T23:30:00-02:00' }));
  expect(started_at).toBe('2026-03-02T01:30:00.000Z');
});

it.each<[string, object]>([
  ['a newer format', { format: 2 }],
  ['a path for an id', { id: '../x' }],
  ['a long title', { title: 'x'.repeat(201) }],
  ['a NUL', { title: 'a\0b' }],
  ['half a character', { title: '\ud83d' }],
  ['a day that is not', { started_at: '2026-02-30T10:00:00Z' }],
  ['words for a time', { started_at: '2026 or so' }],
  ['a year out of range', { started_at: '0001-01-01T00:00:00Z' }],
  ['a negative cost', { cost: aCost(-1) }],
  ['an endless time', { duration_ms: Number.POSITIVE_INFINITY }],
  ['a score of 11', { scores: { ...aSummary().scores, quality: 11 } }],
  ['too many stages', { stages: Array.from({ length: 501 }, () => aStage()) }],
  ['too many codes', { findings: Object.fromEntries(Array.from({ length: 101 }, (_, at) => [`c${at}`, 1])) }],
  ['a rate above 1', { stages: [aStage({ claims_contradicted: 1 })] }],
])('refuses %s', (_, fields) => {
  expect(runSummarySchema.safeParse({ ...aSummary(), ...fields }).success).toBe(false);
});
