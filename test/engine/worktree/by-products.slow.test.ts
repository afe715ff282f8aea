import { expect, it } from 'vitest';
import { development, SOURCE } from '../../support/calculator.ts';
import { calculator, NO_CHECKS, pipeline, standing } from '../../support/runs.ts';
import { committed, develop, isolate, start, WORK } from './support.ts';

const DEVELOPED = pipeline('implementation');
const WITH_DEBUG = { ...SOURCE, 'debug.js': 'console.log(1);\n' };

isolate();

it('keeps a scratch file out of the commit, unless it is declared', async () => {
  const left = calculator(NO_CHECKS + DEVELOPED, { implementation: () => develop(WITH_DEBUG) });
  const run = await start(left);
  expect(standing(run)).toContain('scratch_file debug.js');
  expect([committed(left.root, run.worktree.branch), run.worktree.leftOut]).toEqual([
    expect.not.arrayContaining(['debug.js']),
    ['debug.js'],
  ]);

  const submit = {
    handoff: development(),
    test_changes: [{ test: 'debug.js', reason: 'The task asks for this script.' }],
  };
  const meant = calculator(NO_CHECKS + DEVELOPED, { implementation: () => ({ ...develop(WITH_DEBUG), submit }) });
  expect(committed(meant.root, (await start(meant)).worktree.branch)).toContain('debug.js');
});

it('commits the lockfile that the checks brought up to date with the manifest', async () => {
  const checks = 'checks: { lint: cp go.mod go.sum }\n';
  const cast = { implementation: () => develop({ ...SOURCE, 'go.mod': 'module b\n' }) };
  const rehearsal = calculator(checks + DEVELOPED, cast, { 'go.mod': 'module a\n', 'go.sum': 'module a\n' });
  const run = await start(rehearsal);
  expect(committed(rehearsal.root, run.worktree.branch)).toEqual(expect.arrayContaining(['go.mod', 'go.sum']));
});

it('does not commit a log that is written while a command runs, and says so', async () => {
  const hook = { 'hook.js': "require('node:fs').appendFileSync('hooks.log', 'ran');\n" };
  const rehearsal = calculator(NO_CHECKS + DEVELOPED, { implementation: () => develop({}, 'node hook.js') }, hook);
  const run = await start(rehearsal);
  expect(committed(rehearsal.root, run.worktree.branch)).toEqual(WORK);
  expect([run.status, run.worktree.removed?.saved]).toEqual(['passed', ['hooks.log']]);
});
