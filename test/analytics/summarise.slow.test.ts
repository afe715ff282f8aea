import { expect, it } from 'vitest';
import { summariseRun } from '../../src/analytics/summarise.ts';
import { runSummarySchema } from '../../src/analytics/summary-schema.ts';
import { bug, EDGE_TEST, passAll, TASK, testing, WITH_REWORK } from '../support/calculator.ts';
import { BOASTFUL } from '../support/chains.ts';
import { calculator, NO_CHECKS, NODE_TEST, pipeline } from '../support/runs.ts';
import { runAfter } from '../views/runs.ts';

it.concurrent('sums up a run with rework, and keeps nothing of its code', async () => {
  const failsBelief = { id: 'P1', status: 'fail', tests: ['doubles a negative'] };
  const run = await calculator(NODE_TEST, {
    ...WITH_REWORK,
    testing: (cue) => ({
      write: EDGE_TEST,
      submit: {
        handoff: testing(cue.cycle === 0 ? { bugs_found: [bug({ tests: failsBelief.tests })] } : {}),
        outcomes: passAll(cue).map((outcome) => (outcome.id === 'P1' && cue.cycle === 0 ? failsBelief : outcome)),
      },
    }),
  }).start(`# ${TASK}\n\nIt is for Initech.`);
  const summary = summariseRun(run);

  expect(summary).toMatchObject({
    title: TASK,
    status: 'approved',
    complexity: 'simple',
    untested: false,
    rework_cycles: 1,
    requested_cycles: 0,
    scores: { quality: 8 },
    cost: { usage: { cost_usd: 0.05 }, cost_estimated: false },
    bug_severities: { high: 1 },
  });
  // The bug stands for the belief that it broke.
  expect(summary.claims.map(({ kind }) => kind)).not.toContain('P');
  expect(summary.claims).toContainEqual({ kind: 'B', status: 'pass', count: 1, verified: 1, fixed: 1 });
  expect(summary.claims).toContainEqual(expect.objectContaining({ kind: 'AC', verified: 1, fixed: 0 }));
  expect(summary.stages[1]?.beliefs.medium).toEqual({ held: 0, falsified: 1, unsettled: 0 });
  expect(summary.stages.map((stage) => stage.claims_contradicted)).toEqual([0, 0, 0, 0, 0]);
  expect(runSummarySchema.parse(summary)).toEqual(summary);
  expect(JSON.stringify({ ...summary, title: '' })).not.toMatch(/double|negative|initech|src|\.js|\//i);
});

it.concurrent('counts what could be checked, and what of that was untrue', async () => {
  const { stages } = summariseRun(await calculator(NODE_TEST + pipeline('implementation'), BOASTFUL).start(TASK));
  // Three files and a count of tests, of which one file and the count are false.
  expect(stages).toMatchObject([{ claims_checked: 4, claims_contradicted: 2 }]);
});

it.concurrent('counts a false claim that was put right when it was sent back', async () => {
  let tries = 0;
  const rehearsal = calculator(NODE_TEST + pipeline('implementation', 'testing'), {
    testing: (cue) => {
      const untrue = { id: 'P1', status: 'fail', tests: ['doubles two'] };
      const outcomes = passAll(cue).map((outcome) => (outcome.id === 'P1' && tries === 0 ? untrue : outcome));
      tries++;
      return { submit: { handoff: testing(), outcomes } };
    },
  });
  const { stages } = summariseRun(await rehearsal.start(TASK));
  expect(stages.map((stage) => [stage.repairs, stage.claims_contradicted])).toEqual([
    [0, 0],
    [1, 1],
  ]);
});

it.concurrent('does not count tests that nothing ran, or usage that is hidden', async () => {
  const config = `${NO_CHECKS}${pipeline('implementation')}settings:\n  token_tracking: false\n`;
  const summary = summariseRun(await calculator(config).start(TASK));
  expect(summary).toMatchObject({ untested: true, cost: null, stages: [{ claims_checked: 2, cost: null }] });
});

it.concurrent('does not take a stage that was handed out for a free one', async () => {
  const config = NO_CHECKS + pipeline('requirements', 'implementation, runner: external');
  expect(summariseRun(await calculator(config).start(TASK))).toMatchObject({
    stages: [{ cost: { usage: { cost_usd: 0.01 } } }, { model: 'external', cost: null }],
  });
});

it('makes of any task and any source of a pipeline what a server accepts', () => {
  const run = runAfter();
  const plan = { ...run.plan, source: '/home/someone/private/fast.yaml' };
  const summary = summariseRun({ ...run, plan, task: `\n \x1b[31mRed\0 \ud83d ${'😀'.repeat(200)}` });
  expect(runSummarySchema.parse(summary)).toMatchObject({
    pipeline: 'fast.yaml',
    title: expect.stringMatching(/^Red \ufffd 😀+…$/u),
  });
});
