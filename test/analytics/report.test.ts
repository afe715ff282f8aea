import { fileURLToPath } from 'node:url';
import { build } from 'esbuild';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { costText, percent, tokensText } from '../../src/analytics/format.ts';
import { buildReport } from '../../src/analytics/report.ts';
import { dayOf, withoutUsage } from '../../src/analytics/summary.ts';
import { EMPTY_TALLY, sumTallies, type Tally, tallyOf } from '../../src/analytics/tally.ts';
import { aCost, aStage, aSummary, inventSummaries, reportOn } from '../support/summaries.ts';

const stages = [
  aStage({ name: 'dev', model: 'opus', cost: aCost(2) }),
  aStage({ name: 'test', agent: 'test-agent', role: 'tester', cost: aCost(1) }),
  aStage({ name: 'review', agent: 'review-agent', role: 'reviewer', model: 'opus', cost: aCost(1) }),
];
const run = (fields = {}) => aSummary({ stages, ...fields });
const scored = (quality: number) => ({ ...run().scores, quality });

it('takes each figure over the runs that it can speak of', () => {
  const report = reportOn([
    run(),
    run({ rework_cycles: 1 }),
    run({ status: 'failed', reason_code: 'stalled', finished: false }),
    run({ status: 'running', finished: false }),
    run({ status: 'passed', reviewable: false }),
    withoutUsage(run({ rework_cycles: 1, requested_cycles: 1 })),
    aSummary({ self_reported: true, self_reported_tokens: 9000, rework_cycles: 3, scores: scored(1) }),
  ]);
  expect(report).toMatchObject({
    runs: 6,
    by_status: { approved: 3, failed: 1, passed: 1, running: 1 },
    failures: { stalled: 1 },
    first_pass_approval: { count: 2, of: 3 },
    rework: { count: 1, of: 4, rate: 0.25 },
    scores: { quality: { mean: 8, of: 6 } },
    costed_runs: 5,
    usage: { input_tokens: 15_000, cost_usd: 20 },
    cost_per_approved_usd: 6,
    by_model: [
      { name: 'opus', runs: 5, usage: { cost_usd: 15 } },
      { name: 'sonnet', runs: 5, usage: { cost_usd: 5 } },
    ],
    legacy: { runs: 1, reworked: 1, self_reported_tokens: 9000, scores: { quality: { mean: 1, of: 1 } } },
  });
  expect(report.agents[0]).toMatchObject({ agent: 'dev-agent', runs: 6, cost_per_run_usd: 4 / 2 });
  expect(report.agents.map(({ first_pass }) => first_pass.rate)).toEqual([0.75, 1, 1]);
});

it('takes the cost per task from the runs whose whole cost is known', () => {
  const unpriced = aSummary({ stages: [aStage({ cost: aCost(0, { cost_incomplete: true }) })] });
  const handedOut = aSummary({ stages: [aStage({ agent: 'ba-agent' }), aStage({ agent: 'other', cost: null })] });
  expect(reportOn([unpriced, handedOut])).toMatchObject({ approved: 2, cost_per_approved_usd: null });
  const report = reportOn([run(), unpriced, handedOut]);
  expect(report).toMatchObject({
    cost_incomplete: true,
    usage: { cost_usd: 5 },
    cost_per_approved_usd: 4,
    approved_and_priced: 1,
  });
  expect(report.agents.filter(({ agent }) => agent === 'dev-agent').map((row) => row.cost_per_run_usd)).toEqual([
    2,
    null,
  ]);
});

it('holds no NaN, and no cost, for no runs or for hidden usage', () => {
  for (const report of [buildReport([]), reportOn([...inventSummaries({ runs: 200 })].map(withoutUsage))]) {
    expect(JSON.parse(JSON.stringify(report))).toEqual(report);
    expect(JSON.stringify(report)).not.toMatch(/(usd|tokens)":\d|\$/);
  }
});

it("does not lay a weak model's false claims at the door of the one that took over", () => {
  const untrue = { claims_checked: 2, claims_contradicted: 2, repairs: 2 };
  const takenOver = aStage({ asked_model: 'haiku', model: 'sonnet', escalated: true, ...untrue });
  const { agents } = reportOn([
    aSummary({ stages: [takenOver] }),
    aSummary({ stages: [aStage({ claims_checked: 2 })] }),
  ]);
  expect(agents.map((row) => [row.model, row.first_pass.rate, row.contradicted.rate])).toEqual([
    ['haiku → sonnet', 0, 1],
    ['sonnet', 1, 0],
  ]);
});

it('counts a false belief among the settled ones only', () => {
  const beliefs = { ...aStage().beliefs, high: { held: 3, falsified: 1, unsettled: 6 } };
  const { calibration } = reportOn([aSummary({ stages: [aStage({ beliefs })] })]);
  expect([calibration.high.false_rate.rate, calibration.low.false_rate.rate]).toEqual([0.25, null]);
});

it.each(['__proto__', 'constructor', 'a","b'])('takes %s for a name like any other', (name) => {
  const odd = aSummary({
    status: name,
    stages: [aStage({ name, agent: name, model: name })],
    issue_categories: { [name]: 2 },
  });
  const report = reportOn([odd, odd]);
  expect(Object.entries(report.by_status)).toEqual([[name, 2]]);
  expect(report).toMatchObject({
    by_stage: [{ name, runs: 2 }],
    agents: [{ agent: name, model: name }],
    issue_categories: [{ name, count: 4, runs: 2 }],
  });
  expect(Object.keys(Object.prototype)).toEqual([]);
});

it('gives the very same report however the runs are ordered, grouped and stored', () => {
  const runs = [...inventSummaries({ runs: 80, days: 6, legacy: 0.1 })];
  const [expected, empty] = [reportOn(runs), structuredClone(EMPTY_TALLY)];
  const order = fc.shuffledSubarray(runs, { minLength: runs.length });
  const groups = fc.array(fc.nat(3), { minLength: runs.length, maxLength: runs.length });
  const property = fc.property(order, groups, (shuffled, projects) => {
    const stored = new Map<string, Tally>();
    for (const [index, summary] of shuffled.entries()) {
      const key = `${dayOf(summary)} ${projects[index]}`;
      stored.set(key, JSON.parse(JSON.stringify(sumTallies([stored.get(key) ?? EMPTY_TALLY, tallyOf(summary)]))));
    }
    expect(buildReport([...stored].map(([key, tally]) => ({ day: key.slice(0, 10), tally })))).toEqual(expected);
  });
  fc.assert(property, { seed: 7, numRuns: 20 });
  expect(EMPTY_TALLY).toEqual(empty);
});

describe('the trend', () => {
  const on = (...days: string[]) => reportOn(days.map((day) => run({ started_at: `${day}T23:59:59.000Z` }))).trend;

  it.each([
    ['day', ['2026-02-27', '2026-03-01'], ['2026-02-27', '2026-02-28', '2026-03-01'], 3],
    ['week', ['2026-01-04', '2026-03-02'], ['2025-12-29', '2026-01-05', '2026-01-12'], 10],
    ['month', ['2025-01-31', '2026-03-01'], ['2025-01-01', '2025-02-01', '2025-03-01'], 15],
    ['month', ['1970-01-01', '2026-03-01'], ['1970-01-01', '2026-03-01'], 2],
    ['day', ['9999-12-31'], ['9999-12-31'], 1],
  ])('goes by %s for %j', (bucket, days, first, length) => {
    const trend = on(...days);
    expect([trend.bucket, trend.points.slice(0, 3).map(({ start }) => start)]).toEqual([bucket, first]);
    expect(trend.points).toHaveLength(length);
  });

  it('has no figure, rather than 0, for a day without runs', () => {
    const { points } = on('2026-03-01', '2026-03-03');
    expect(points.map((point) => [point.runs, point.cost_usd, point.scores.quality.mean])).toEqual([
      [1, 4, 8],
      [0, null, null],
      [1, 4, 8],
    ]);
  });

  const directions = (world: { runs: number; drift: number }, seeds: number) =>
    Array.from(
      { length: seeds },
      (_, seed) => reportOn(inventSummaries({ ...world, seed })).trend.directions.quality.direction,
    );

  it('finds a drift, and seldom finds one in noise', () => {
    expect(new Set(directions({ runs: 200, drift: 2.5 }, 5))).toEqual(new Set(['rising']));
    expect(new Set(directions({ runs: 200, drift: -2.5 }, 5))).toEqual(new Set(['falling']));
    expect(directions({ runs: 60, drift: 0 }, 100).filter((found) => found !== 'steady').length).toBeLessThan(4);
    expect(directions({ runs: 15, drift: -5 }, 1)).toEqual(['unknown']);
  });
});

it('words figures without rounding them into something else', () => {
  expect([percent(0, 0), percent(0, 9), percent(1, 900), percent(899, 900)]).toEqual(['-', '0%', '<1%', '>99%']);
  expect([999.6, 999_960, 2e9].map(tokensText)).toEqual(['1.0k', '1.00M', '2.00B']);
  const costs = [aCost(1.2, { cost_estimated: true }), aCost(0.004), aCost(0, { cost_incomplete: true })];
  expect(costs.map(costText)).toEqual(['~$1.20', '$0.0040', '$?']);
});

it('can be bundled for a browser, with no package', async () => {
  const entryPoints = ['report', 'tally', 'format'].map((name) =>
    fileURLToPath(new URL(`../../src/analytics/${name}.ts`, import.meta.url)),
  );
  const { metafile } = await build({ entryPoints, bundle: true, write: false, metafile: true, outdir: 'unused' });
  expect(Object.keys(metafile.inputs).filter((file) => !/^src\/(analytics|protocol|support)\//.test(file))).toEqual([]);
});
