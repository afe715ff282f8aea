import { expect, it } from 'vitest';
import { recommend } from '../../src/analytics/recommendations.ts';
import { buildReport } from '../../src/analytics/report.ts';
import type { RunSummary } from '../../src/analytics/summary.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';

const SCORES = { quality: 8, requirements_clarity: 8, dev_handoff_completeness: 8, test_coverage_adequacy: 8 };

function stage(name: string, model: string, cost_usd: number) {
  return {
    name,
    model,
    spend: { usage: { ...NO_USAGE, input_tokens: 100, cost_usd }, estimated: false, unpriced: cost_usd === 0 },
  };
}

function run(fields: Partial<RunSummary> = {}): RunSummary {
  const stages = [stage('dev', 'opus', 2), stage('test', 'sonnet', 1), stage('review', 'opus', 1)];
  return {
    status: 'approved',
    finished: true,
    reviewable: true,
    reworkCycles: 0,
    scores: SCORES,
    stages,
    reading: [],
    ...fields,
  };
}

const advice = (times: number, fields: Partial<RunSummary>) =>
  recommend(
    buildReport(
      Array.from({ length: times }, () => run(fields)),
      [],
    ),
  );

it('takes each figure over the runs that it can speak of', () => {
  const report = buildReport(
    [
      run(),
      run({ reworkCycles: 1 }),
      run({ status: 'failed', finished: false }),
      run({ status: 'passed', reviewable: false }),
      run({ stages: null }),
    ],
    [{ status: 'approved', reworkCycles: 3, scores: { ...SCORES, quality: 1 }, selfReportedTokens: 9000 }],
  );
  expect(report).toMatchObject({
    byStatus: { approved: 3, failed: 1, passed: 1 },
    firstPass: { count: 2, of: 3 },
    rework: { count: 1, of: 4 },
    scores: { quality: { mean: 8, of: 5 } },
    costs: {
      runs: 4,
      total: { usage: { input_tokens: 1200, cost_usd: 16 } },
      perApproved: { approved: 2, spend: { usage: { cost_usd: 6 } } },
    },
    legacy: { runs: 1, reworked: 1, selfReportedTokens: 9000 },
  });
  expect(report.costs?.byModel.map(({ name, runs, spend }) => [name, runs, spend.usage.cost_usd])).toEqual([
    ['opus', 4, 12],
    ['sonnet', 4, 4],
  ]);
});

it.each<[Partial<RunSummary>, string]>([
  [{ reworkCycles: 1 }, '100% of finished runs needed rework (5 of 5).'],
  [{ status: 'failed', finished: false }, '100% of runs failed and were left so (5 of 5).'],
  [
    { scores: { ...SCORES, dev_handoff_completeness: 4 } },
    "Reviewers gave the developer's handoffs 4.0 of 10, over 5 runs.",
  ],
  [
    { stages: [stage('a', 'm', 8), stage('b', 'm', 1), stage('c', 'm', 1)] },
    'The a stage took 80% of the cost, over 5 runs.',
  ],
])('advises on five runs and not on four: %#', (fields, finding) => {
  expect(advice(5, fields).map((one) => one.finding)).toEqual([finding]);
  expect(advice(4, fields)).toEqual([]);
});

it('says nothing of healthy runs, or of a share of an unknown cost', () => {
  expect(advice(9, {})).toEqual([]);
  expect(advice(9, { stages: [stage('a', 'm', 8), stage('b', 'm', 1), stage('c', 'other', 0)] })).toEqual([]);
});
