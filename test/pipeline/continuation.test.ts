import { expect, it } from 'vitest';
import { chooseContinuation } from '../../src/pipeline/continuation.ts';

function choice({ minutes, longCache = false, servedBy = 'claude-opus-5-6', model = 'opus' }) {
  const context = { first: 8000, latest: 60_000, at: new Date(0).toISOString(), longCache };
  const run = {
    updatedAt: new Date(minutes * 60_000).toISOString(),
    plan: { settings: { prices: {} }, stages: [{ handoff: { type: 'dev_to_test' } }] },
    stages: [{ position: 0, model: 'opus', servedBy, conversation: 'c', context }],
  };
  return chooseContinuation(run, 0, model);
}

it.each([
  ['goes on while the cache is warm', { minutes: 3 }, true],
  ['starts afresh once it has expired', { minutes: 8 }, false],
  ['goes on where the cache lasts an hour', { minutes: 8, longCache: true }, true],
  ['starts afresh after that hour', { minutes: 70, longCache: true }, false],
  ['has no choice with another model', { minutes: 3, model: 'sonnet' }, undefined],
  ['does not guess at an unknown price', { minutes: 3, servedBy: 'other' }, undefined],
])('rework %s', (_, situation, continues) => {
  expect(choice(situation)?.continues).toBe(continues);
});

it('prices a warm conversation as four reads of it, and its new message', () => {
  expect(choice({ minutes: 1 }).continueUsd).toBeCloseTo((1500 * 5 + (60_000 + 3 * 61_500) * 0.2) / 1e6, 9);
});
