import { describe, expect, it } from 'vitest';
import { compareSuccess, spreadOf, successInterval } from '../../src/analytics/statistics.ts';
import { resultsOf } from '../../src/compare/analysis/results.ts';
import { interleave, type Trial } from '../../src/compare/analysis/trial.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';

const tally = (successes: number, trials: number) => ({ successes, trials });

it('gives the spread of a sample, and no deviation for one value', () => {
  expect(spreadOf([2, 4, 6])).toEqual({ mean: 4, sd: 2, min: 2, max: 6 });
  expect(spreadOf([3]).sd).toBeNull();
});

it.each([
  [0, 10, 0, 0.2775],
  [5, 10, 0.2366, 0.7634],
  [1, 1, 0.2065, 1],
])("gives Wilson's interval for %i of %i", (successes, trials, low, high) => {
  expect(successInterval(tally(successes, trials))).toEqual({
    low: expect.closeTo(low, 3),
    high: expect.closeTo(high, 3),
  });
});

describe('the test of two arms', () => {
  it("is Fisher's for one task", () => {
    expect(compareSuccess([[tally(3, 4), tally(1, 4)]])).toEqual({ p: expect.closeTo(34 / 70), firstLeads: true });
  });

  it('is the sign test for one run of each task, where ties say nothing', () => {
    const losses = Array.from({ length: 6 }, () => [tally(0, 1), tally(1, 1)] as const);
    const result = compareSuccess([...losses, [tally(1, 1), tally(1, 1)], [tally(0, 1), tally(0, 1)]]);
    expect(result).toEqual({ p: expect.closeTo(2 / 64, 6), firstLeads: false });
  });

  it('gives an arm no credit for having had the easy task', () => {
    expect(
      compareSuccess([
        [tally(9, 9), tally(1, 1)],
        [tally(0, 1), tally(0, 9)],
      ]).p,
    ).toBe(1);
  });
});

describe('results', () => {
  const trials = (arm: string, ...successes: (boolean | null)[]): Trial[] =>
    successes.map((success, at) => ({
      task: 'task',
      arm,
      repeat: at + 1,
      folder: '',
      status: 'passed',
      reason: null,
      check: null,
      success,
      spend: { usage: { ...NO_USAGE, cost_usd: 1 }, cost_estimated: false, cost_incomplete: false },
      measures: { requests: 1, tokens: 1, cost_usd: 1, time_ms: 1, bytes_read: 1 },
    }));
  const sweep = (runs: number, arms: string[]) =>
    resultsOf(
      arms.flatMap((arm) => trials(arm, ...Array(runs).fill(arm === 'b'))),
      ['task'],
      arms,
    ).differences;

  it('name a winner only once the sample shows one, and ask more of more arms', () => {
    expect(sweep(3, ['a', 'b'])).toEqual([]);
    expect(sweep(4, ['a', 'b'])).toMatchObject([{ better: 'b', worse: 'a' }]);
    expect(sweep(4, ['a', 'b', 'c'])).toEqual([]);
    expect(sweep(5, ['a', 'b', 'c'])).toMatchObject([
      { better: 'b', worse: 'a' },
      { better: 'b', worse: 'c' },
    ]);
  });

  it('charge failures to the successes, and count an unscored trial only in what was spent', () => {
    const results = resultsOf([...trials('a', true, false), ...trials('b', false, null)], ['task'], ['a', 'b']);
    expect(results).toMatchObject({
      byArm: [
        { trials: 2, usdPerSuccess: 2 },
        { trials: 1, usdPerSuccess: null },
      ],
      balanced: false,
      spend: { usage: { cost_usd: 4 } },
    });
  });
});

it('has three arms take every order, and do each task back to back', () => {
  const named = (letters: string) => letters.split('').map((name) => ({ name }));
  const slots = interleave(named('123456'), named('abc'), 1);
  expect(slots.map(({ task }) => task.name).join('')).toBe('111222333444555666');
  const orders = slots
    .map(({ arm }) => arm.name)
    .join('')
    .match(/.../g);
  expect(orders?.toSorted()).toEqual(['abc', 'acb', 'bac', 'bca', 'cab', 'cba']);
  const repeated = interleave(named('1'), named('ab'), 2);
  expect(repeated.map(({ arm, repeat }) => arm.name + repeat)).toEqual(['a1', 'b1', 'b2', 'a2']);
});
