import { describe, expect, it } from 'vitest';
import { estimateStage } from '../../../src/pipeline/routing/estimate.ts';
import { route } from '../../../src/pipeline/routing/router.ts';

const PIPELINE = [
  { name: 'dev', role: 'developer', model: 'opus' },
  { name: 'test', role: 'tester', model: 'sonnet' },
  { name: 'review', role: 'reviewer', model: 'opus' },
];

function choices({
  complexity = 'medium',
  sensitive = false,
  history = [],
  remainingUsd = null,
  dev = {},
  routing = 'adaptive',
}) {
  const stages = PIPELINE.map((stage) => ({ ...stage, routing, ...(stage.name === 'dev' && dev) }));
  return route({ stages, history, prices: {}, remainingUsd, difficulty: { complexity, sensitive, why: complexity } });
}
const models = (situation) =>
  choices(situation)
    .map(({ model }) => model)
    .join(' ');

function record(stage, model, firstPass, runs, complexity = 'medium') {
  return {
    stage,
    model,
    complexity,
    runs,
    firstPass,
    usd: runs * { haiku: 0.0125, sonnet: 0.25, opus: 0.5 }[model],
    lowestUsd: 0.1,
    highestUsd: 0.4,
    setbackUsd: (runs - firstPass) * 1.2,
  };
}

describe('before there is history', () => {
  it.each([
    [{ complexity: 'simple' }, 'sonnet sonnet sonnet'],
    [{ complexity: 'medium' }, 'sonnet sonnet opus'],
    [{ complexity: 'complex' }, 'opus sonnet opus'],
    [{ complexity: 'simple', routing: 'fixed' }, 'opus sonnet opus'],
    [{ complexity: 'simple', routing: 'fixed', dev: { routing: 'auto' } }, 'sonnet sonnet opus'],
    [{ complexity: 'complex', dev: { model: 'sonnet' } }, 'sonnet sonnet opus'],
    [{ complexity: 'complex', dev: { model: 'sonnet', routing: 'auto' } }, 'opus sonnet opus'],
    [
      { complexity: 'simple', dev: { model: 'claude-opus-5-6', before: 'claude-opus-5-6' }, remainingUsd: 0.01 },
      'claude-opus-5-6 haiku haiku',
    ],
    [{ dev: { before: 'sonnet' } }, 'opus sonnet opus'],
    [{ dev: { before: 'opus' } }, 'opus sonnet opus'],
  ])('%j gives %s', (situation, expected) => {
    expect(models(situation)).toBe(expected);
  });
});

describe('with history', () => {
  it.each([
    ['one failure does not move it', [record('dev', 'sonnet', 1, 2)], 'sonnet sonnet opus'],
    ['a cheap model that mostly fails is dropped', [record('dev', 'sonnet', 1, 8)], 'opus sonnet opus'],
    ['one that mostly succeeds earns the next a try', [record('dev', 'sonnet', 8, 8)], 'haiku sonnet opus'],
    [
      'a try that fails is not kept up',
      [record('dev', 'sonnet', 8, 8), record('dev', 'haiku', 0, 3)],
      'sonnet sonnet opus',
    ],
    ['a judge that keeps needing repair goes up', [record('test', 'sonnet', 1, 6)], 'sonnet opus opus'],
    [
      'a judge never goes down for seeming to do well',
      [record('review', 'opus', 20, 20), record('review', 'haiku', 20, 20)],
      'sonnet sonnet opus',
    ],
  ])('%s', (_, history, expected) => {
    expect(models({ history })).toBe(expected);
  });

  it('never tries a cheaper developer on sensitive code', () => {
    const history = [record('dev', 'opus', 9, 9, 'complex'), record('dev', 'sonnet', 9, 9, 'complex')];
    expect(models({ history, complexity: 'complex', sensitive: true })).toBe('opus sonnet opus');
    expect(models({ history, complexity: 'complex' })).not.toMatch(/^opus/);
  });

  it('gives its figures in the reason', () => {
    const [dev] = choices({ history: [record('dev', 'sonnet', 1, 2)] });
    expect(dev.reason).toMatch(
      /^medium; 1 of 2 passed first time; about \$[\d.]+ with rework, against \$[\d.]+ for opus/,
    );
  });
});

it('takes tiers down as the budget shrinks, the reviewer last', () => {
  const seen = Array.from({ length: 200 }, (_, step) =>
    models({ complexity: 'complex', remainingUsd: 2 - step / 100 }),
  );
  expect([...new Set(seen)]).toEqual([
    'opus sonnet opus',
    'sonnet sonnet opus',
    'haiku sonnet opus',
    'haiku haiku opus',
    'haiku haiku sonnet',
    'haiku haiku haiku',
  ]);
});

describe('an estimate', () => {
  const estimate = (model, market) =>
    estimateStage({ history: [], prices: {}, ...market }, PIPELINE[0], model, 'medium');

  it('is the range of earlier runs where there are some, and at the other price for another model', () => {
    const history = [record('dev', 'sonnet', 4, 4)];
    expect(estimate('sonnet', { history })).toEqual({ lowUsd: 0.1, usualUsd: 0.25, highUsd: 0.4, runs: 4 });
    expect(estimate('opus', { history }).usualUsd).toBeCloseTo(0.5);
  });

  it('is unknown for a model with no price, until the config gives one', () => {
    expect(estimate('other-1')).toBeUndefined();
    const prices = { 'other-1': { input: 1, output: 100, cacheWrite: 0, cacheRead: 0 } };
    expect(estimate('other-1', { prices })).toMatchObject({ usualUsd: 1, runs: 0 });
  });
});
