import { describe, expect, it } from 'vitest';
import type { RunSummary, StageSummary } from '../../src/analytics/summary.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { folderWith } from '../support/project.ts';
import { aCost, aStage, aSummary, reportOn, seeded } from '../support/summaries.ts';

const times = (runs: number, fields: Partial<RunSummary> = {}) => Array.from({ length: runs }, () => aSummary(fields));
const advice = (...runs: RunSummary[][]) => reportOn(runs.flat()).recommendations;
const codes = (...runs: RunSummary[][]) => advice(...runs).map(({ code }) => code);
const scores = (given: object) => ({ scores: { ...aSummary().scores, ...given } });
const staged = (fields: Partial<StageSummary>) => ({ stages: [aStage(fields)] });
const costing = (...usds: number[]) => ({
  stages: usds.map((usd, at) => aStage({ name: `s${at}`, cost: aCost(usd) })),
});
const believing = (level: string) =>
  staged({ beliefs: { ...aStage().beliefs, [level]: { held: 2, falsified: 1, unsettled: 0 } } });

const CASES: [string, Partial<RunSummary>, RegExp][] = [
  ['frequent_failure', { status: 'failed', finished: false, reason_code: 'stalled' }, /10 of 10.*stall_timeout/],
  ['frequent_rework', { rework_cycles: 1 }, /100%.*10 of 10/],
  [
    'rework_from_unclear_requirements',
    { rework_cycles: 1, ...scores({ requirements_clarity: 5 }) },
    /100%.*5\.0 of 10/,
  ],
  ['low_requirements_clarity', scores({ requirements_clarity: 5 }), /5\.0 of 10 over 10 runs/],
  ['low_dev_handoff_completeness', scores({ dev_handoff_completeness: 4 }), /4\.0 of 10.*gaps are probably vague/],
  ['low_test_coverage_adequacy', scores({ test_coverage_adequacy: 5.5 }), /5\.5 of 10/],
  ['dominant_issue_category', { issue_categories: { security: 3, style: 1 } }, /75%.*security \(30 of 40.*audit/],
  ['dominant_issue_category', { issue_categories: { performance: 3 } }, /rules on performance/],
  ['grave_bugs', { bug_severities: { high: 2, critical: 1, low: 1 } }, /75%.*30 of 40/],
  ['dear_stage', costing(1, 3, 1), /s1 stage took 60%/],
  ['high_rediscovery', staged({ reading: { bytes: 50_000, in_brief: 0, read_earlier: 30_000 } }), /60%.*key_context/],
  ['high_rediscovery', staged({ reading: { bytes: 50_000, in_brief: 30_000, read_earlier: 0 } }), /60%.*its brief/],
  ['often_contradicted', staged({ claims_checked: 4, claims_contradicted: 1 }), /25% \(10 of 40\)/],
  ['overconfident', believing('high'), /33% \(10 of 30\)/],
];

it.each(CASES)('gives %s on 10 runs, and not on 9', (code, fields, words) => {
  const given = advice(times(10, fields));
  expect(given).toMatchObject([{ code, sample: 10 }]);
  expect(`${given[0]?.finding} ${given[0]?.advice}`).toMatch(words);
  expect(codes(times(9, fields))).toEqual([]);
});

it('names only lines that a config accepts', () => {
  const lines = CASES.flatMap(([, fields]) => advice(times(10, fields))[0]?.config ?? []);
  expect(lines.length).toBeGreaterThan(4);
  for (const line of lines) {
    const config = `pipeline:\n  - name: dev\n    agent: dev-agent\n${line.startsWith('- ') ? '  ' : '    '}${line}\n`;
    const root = folderWith({ 'neuralrelay.yaml': config });
    expect(() => loadPlan({ root, cwd: root })).not.toThrow();
  }
});

it.each<[string, RunSummary[][]]>([
  ['rework of just 30%', [times(7), times(3, { rework_cycles: 1 })]],
  ['cycles that the user asked for', [times(10, { rework_cycles: 1, requested_cycles: 1 })]],
  ['a score that is shown as 6.0', [times(10, scores({ test_coverage_adequacy: 5.97 }))]],
  ['the dearer of two stages', [times(10, costing(3, 1))]],
  ['the dearer of two stages, beside a rare third', [times(10, costing(3, 1)), times(1, costing(1, 1, 1))]],
  ["one run's many issues", [times(20), times(1, { issue_categories: { style: 50 } })]],
  ['doubts that were right', [times(20, believing('low'))]],
  ['a little read twice', [times(10, staged({ reading: { bytes: 900, in_brief: 900, read_earlier: 0 } }))]],
  [
    '2 false claims in 10',
    [times(8, staged({ claims_checked: 1 })), times(2, staged({ claims_checked: 1, claims_contradicted: 1 }))],
  ],
  ['1.2 chains', [times(30, { self_reported: true, rework_cycles: 2 })]],
])('says nothing of %s', (_, runs) => {
  expect(codes(...runs)).toEqual([]);
});

it('names a model that was contradicted less', () => {
  const on = (model: string, untrue: number) =>
    times(20, staged({ model, claims_checked: 5, claims_contradicted: untrue }));
  expect(advice(on('haiku', 2), on('opus', 0))[0]).toMatchObject({ config: 'model_preference: opus' });
});

it("does not name one client's model for another's stage", () => {
  const on = (runner: string, model: string, untrue: number) =>
    times(20, staged({ runner, model, claims_checked: 5, claims_contradicted: untrue }));
  expect(advice(on('claude', 'haiku', 2), on('codex', 'codex-default', 0))).toMatchObject([{ config: null }]);
  expect(advice(on('codex', 'codex-default', 2), on('claude', 'opus', 0))).toMatchObject([{ config: null }]);
  expect(advice(on('claude', 'haiku', 2), on('session', 'opus', 0))[0]?.config).toBe('model_preference: opus');
});

it('says when quality has fallen', () => {
  const on = (day: string, quality: number) => times(10, { started_at: `${day}T10:00:00Z`, ...scores({ quality }) });
  expect(advice(on('2026-03-01', 9), on('2026-03-09', 7))).toMatchObject([{ code: 'falling_quality', sample: 20 }]);
  expect(codes(on('2026-03-01', 7), on('2026-03-09', 9))).toEqual([]);
});

describe('two models', () => {
  const PRICES = { sonnet: 1, opus: 2 };
  type Model = keyof typeof PRICES;

  function trial(model: Model, complexity: string, passed: boolean, reworkUsd = 0.5, role = 'developer') {
    const rework = passed ? [] : [aStage({ model, role, cycle: 1, cost: aCost(reworkUsd) })];
    const stages = [aStage({ model, role, cost: aCost(PRICES[model]) }), ...rework];
    return aSummary({ complexity, stages, rework_cycles: rework.length });
  }
  const trials = (model: Model, complexity: string, passes: number, of: number, ...rest: [number?, string?]) =>
    Array.from({ length: of }, (_, at) => trial(model, complexity, at < passes, ...rest));
  const onModels = (...runs: RunSummary[][]) => advice(...runs).filter(({ code }) => /model|economy/.test(code));
  const alike = (...levels: string[]) =>
    levels.flatMap((level) => [trials('sonnet', level, 80, 100), trials('opus', level, 80, 100)]);

  it('names the cheaper where it does as well on every kind of task', () => {
    expect(onModels(...alike('simple', 'medium', 'complex'))).toMatchObject([
      {
        code: 'cheaper_model',
        finding: expect.stringContaining(
          '80% against 80% at the first pass, for $1.10 against $2.10 a run (300 and 300',
        ),
        config: 'model_preference: sonnet',
      },
    ]);
  });

  it('leaves it to the router where hard tasks were not tried, or went worse', () => {
    const routed = [{ config: 'model_preference: auto', advice: expect.stringContaining('complex') }];
    expect(onModels(...alike('simple', 'medium'))).toMatchObject(routed);
    const hard = [trials('sonnet', 'complex', 1, 10), trials('opus', 'complex', 9, 10)];
    expect(onModels(...alike('simple', 'medium'), ...hard)).toMatchObject(routed);
  });

  it('is not misled by the cheaper having had the easy tasks', () => {
    const runs = [
      trials('sonnet', 'simple', 150, 200),
      trials('opus', 'simple', 38, 40),
      trials('sonnet', 'complex', 16, 40),
      trials('opus', 'complex', 120, 200),
    ];
    const rates = reportOn(runs.flat()).agents.map(({ model, first_pass }) => [model, first_pass.count]);
    expect(Object.fromEntries(rates)).toEqual({ sonnet: 166, opus: 158 });
    expect(onModels(...runs)).toEqual([]);
  });

  it('does not compare across complexities, or judge a reviewer by how little it finds', () => {
    expect(onModels(trials('sonnet', 'simple', 200, 200), trials('opus', 'complex', 100, 200))).toEqual([]);
    const reviews = (model: Model) => trials(model, 'simple', 190, 200, 0.5, 'reviewer');
    expect(onModels(reviews('sonnet'), reviews('opus'))).toEqual([]);
  });

  it('does not compare across clients, since no model_preference would make that change', () => {
    const onCodex = trials('sonnet', 'simple', 190, 200).map((run) => ({
      ...run,
      stages: run.stages.map((stage) => ({ ...stage, runner: 'codex' })),
    }));
    expect(onModels(onCodex, trials('opus', 'simple', 190, 200))).toEqual([]);
  });

  it('gives the dearest stage one model_preference, not two', () => {
    const longer = (runs: RunSummary[]) =>
      runs.map((run) => aSummary({ ...run, stages: [...run.stages, ...costing(0.1, 0.1).stages] }));
    const [sonnet, opus] = alike('simple').map(longer);
    expect([codes(opus), codes(sonnet, opus)]).toEqual([['dear_stage'], ['cheaper_model']]);
  });

  it('names the dearer where rework eats the saving', () => {
    expect(onModels(trials('sonnet', 'medium', 20, 50, 4), trials('opus', 'medium', 45, 50, 4))).toMatchObject([
      { code: 'false_economy', config: 'model_preference: opus', sample: 100 },
    ]);
  });

  function timesNamed(each: number, loss: number, worlds: number) {
    const random = seeded(each);
    const drawn = (model: Model, chance: number) =>
      Array.from({ length: each }, () => trial(model, 'medium', random() < chance));
    return Array.from({ length: worlds }, () => onModels(drawn('sonnet', 0.8 - loss), drawn('opus', 0.8))).flat()
      .length;
  }

  it.each([20, 60])('seldom names a model that is in truth 15 points worse, on %i runs each', (each) => {
    expect(timesNamed(each, 0.15, 200)).toBeLessThanOrEqual(10);
  });

  it('mostly names one that is as good, given enough runs', () => {
    expect(timesNamed(200, 0, 20)).toBeGreaterThan(14);
  });
});
