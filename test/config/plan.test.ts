import { describe, expect, it } from 'vitest';
import { loadPlan } from '../../src/config/plan.ts';
import { rolesOf } from '../../src/protocol/roles.ts';
import { folderWith } from '../support/project.ts';
import { config, planOf, problemsOf, refusal } from './load.ts';

const outline = ({ stages }: ReturnType<typeof planOf>) => stages.map((it) => `${it.name} ${it.agent} ${it.model}`);

const DEFAULT = [
  'requirements ba-agent sonnet',
  'implementation dev-agent opus',
  'testing test-agent sonnet',
  'review review-agent opus',
];

describe('defaults', () => {
  it('runs four stages where there is no config', () => {
    const plan = planOf({});
    expect(outline(plan)).toEqual(DEFAULT);
    expect(plan.stages.map(({ maxTurns }) => maxTurns)).toEqual([15, 40, 30, 20]);
    expect(rolesOf(plan.stages)).toEqual(['analyst', 'developer', 'tester', 'reviewer']);
    expect(plan).toMatchObject({ source: 'the built-in default', checks: null });
    expect(plan.protocol).not.toBe('');
    expect(plan.settings).toEqual({
      maxReworkCycles: 2,
      briefs: 'full',
      budgetUsd: null,
      unlimited: false,
      prices: {},
      strictHandoffs: true,
      handoffDir: '.neuralrelay/handoffs',
      tokenTracking: true,
      permissions: 'checks',
      allow: [],
      stallTimeoutMs: 360_000,
      stageTimeoutMs: 3_600_000,
    });
  });

  it.each(['', '# nothing yet\n', 'settings:\n', 'pipeline:\nsettings: {}\nchecks:\n', '---\n'])(
    'takes %j for no config',
    (text) => expect(planOf(config(text))).toEqual(planOf({})),
  );

  it('gives a config with only settings the default pipeline', () => {
    const plan = planOf({ 'neuralrelay.yml': 'settings:\n  max_rework_cycles: 0\n' });
    expect(outline(plan)).toEqual(DEFAULT);
    expect(plan.settings.maxReworkCycles).toBe(0);
  });

  it('survives the journal as plain JSON', () => {
    const plan = planOf(config('checks:\n  test: npm test\n'));
    expect(JSON.parse(JSON.stringify(plan))).toStrictEqual(plan);
  });
});

describe('stages', () => {
  it("puts the stage's keys before the agent's, in any order of stages", () => {
    const { stages, source } = planOf(
      config(`pipeline:
  - { name: first, agent: review-agent, model_preference: haiku, approval: required, max_turns: 3, effort: low }
  - { name: second, agent: review-agent, model_preference: inherit, handoff: note, runner: claude }`),
    );
    expect(source).toBe('neuralrelay.yaml');
    expect(stages).toMatchObject([
      { model: 'haiku', approval: true, maxTurns: 3, effort: 'low', handoff: { type: 'review_final' } },
      { model: 'opus', approval: false, maxTurns: 20, handoff: { type: 'note' } },
    ]);
  });

  it.each([
    ['Sonnet', 'sonnet'],
    ['Opus[1M]', 'opus[1m]'],
    ['claude-opus-4-1-20250805', 'claude-opus-4-1-20250805'],
    ['us.anthropic.Claude-v1:0', 'us.anthropic.Claude-v1:0'],
  ])('reads the model %s', (written, model) => {
    const plan = planOf(config(`pipeline:\n  - name: a\n    agent: dev-agent\n    model_preference: ${written}`));
    expect(plan.stages[0]?.model).toBe(model);
  });
});

describe('--pipeline', () => {
  const project = config(`pipeline: [{ name: only, agent: dev-agent }]
settings: { max_rework_cycles: 5, handoff_dir: runs, permissions: shell, stall_timeout: 1m }
checks: { test: npm test, lint: npm run lint }`);

  it.each([
    ['startup-fast', 1, 'developer tester', 'sonnet sonnet'],
    ['enterprise-secure', 2, 'analyst developer auditor tester reviewer', 'sonnet opus opus sonnet opus'],
    ['tdd-strict', 2, 'analyst specifier developer tester reviewer', 'sonnet sonnet opus sonnet opus'],
  ])('takes only stages and rework from the template %s', (pipeline, maxReworkCycles, roles, models) => {
    const plan = planOf(project, { pipeline });
    expect(plan.source).toBe(`template ${pipeline}`);
    expect(rolesOf(plan.stages).join(' ')).toBe(roles);
    expect(plan.stages.map(({ model }) => model).join(' ')).toBe(models);
    expect(plan.settings).toEqual({ ...planOf(project).settings, maxReworkCycles });
    expect(plan.checks).toEqual(planOf(project).checks);
  });

  it("lays a file, found from the current folder, over the project's config, but never moves the runs", () => {
    const root = folderWith({
      ...project,
      'sub/other.yaml': `pipeline: [{ name: look, agent: review-agent }]
settings: { handoff_dir: elsewhere, permissions: sandbox }
checks: { test: make test }`,
    });
    const plan = loadPlan({ root, cwd: `${root}/sub`, pipeline: 'other.yaml' });
    expect(plan.source).toBe('sub/other.yaml');
    expect(outline(plan)).toEqual(['look review-agent opus']);
    expect(plan.settings).toMatchObject({ handoffDir: 'runs', permissions: 'sandbox', maxReworkCycles: 5 });
    expect(plan.checks?.map(({ run }) => run)).toEqual(['make test', 'npm run lint']);
  });

  it("keeps the project's stages where the file names none", () => {
    const plan = planOf({ ...project, 'fast.yaml': 'checks: none' }, { pipeline: 'fast.yaml' });
    expect(outline(plan)).toEqual(['only dev-agent opus']);
    expect(plan.checks).toEqual([]);
  });

  it('lets --permissions win', () => {
    expect(planOf(project, { permissions: 'checks' }).settings.permissions).toBe('checks');
  });

  it('lists the templates when there is no such pipeline', () => {
    expect(problemsOf({}, { pipeline: 'tdd' })).toEqual([
      '--pipeline: "tdd" is neither a file nor a template. Did you mean "tdd-strict"? ' +
        'The templates are: cross-review, enterprise-secure, full, startup-fast, tdd-strict.',
    ]);
  });

  it('names files from the current folder', () => {
    const root = folderWith({ 'sub/bad.yaml': 'setings:' });
    expect(refusal(() => loadPlan({ root, cwd: `${root}/sub`, pipeline: 'bad.yaml' }))[0]).toMatch(/^bad\.yaml:1:1: /);
  });
});

describe('quick', () => {
  it("is a developer and a tester on sonnet, with no rework and the project's other settings", () => {
    const files = config('pipeline: [{ name: a, agent: ba-agent }]\nsettings: { max_rework_cycles: 4, allow: make }');
    const plan = planOf(files, { quick: true });
    expect(outline(plan)).toEqual(['implementation dev-agent sonnet', 'testing test-agent sonnet']);
    expect(plan.settings).toMatchObject({ maxReworkCycles: 0, allow: ['make'] });
  });

  it.each([
    ['tdd-strict', ['implementation', 'test-verification']],
    ['enterprise-secure', ['implementation', 'testing']],
  ])('keeps the developer of %s and the writing tester after it', (pipeline, names) => {
    const plan = planOf({}, { quick: true, pipeline });
    expect(plan.stages.map(({ name }) => name)).toEqual(names);
    expect(plan.settings.maxReworkCycles).toBe(0);
  });

  it('refuses a pipeline with no developer', () => {
    const files = { 'audit.yaml': 'pipeline: [{ name: a, agent: security-agent }]' };
    expect(problemsOf(files, { quick: true, pipeline: 'audit.yaml' })[0]).toContain('audit.yaml has none');
  });
});
