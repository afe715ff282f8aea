import { existsSync, readFileSync, renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { tallyOf } from '../../src/analytics/tally.ts';
import { loadBatchFile } from '../../src/batch/batch-file.ts';
import { readHistory, summaryOf } from '../../src/history/summaries.ts';
import { headless, ownRequests, stageProject } from '../plugin/claude.ts';
import { development, PROJECT, SOURCE, UNIT_TEST } from '../support/calculator.ts';
import { inTurn, type Move, type Player } from '../support/cast.ts';
import { type Files, git, repositoryWith, writeFiles } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { launchCli, openTheatre } from '../support/sealed.ts';

const GOAL = 'Let the calculator double numbers, and say how.';
const DOUBLE = {
  name: 'double',
  task: 'Add double(n)\n\n- task: it gives 2n # not a comment\n  "quoted": yes',
  after: [],
};
const GUIDE = { name: 'guide', task: 'Describe double(n) in GUIDE.md', after: ['double'] };
const planned = (...steps: object[]): Move => ({
  submit: { handoff: { goal: GOAL, constraints: ['Keep to CommonJS'], steps } },
});

const implementation: Player = ({ brief }) => ({
  write: brief.includes('GUIDE.md') ? { 'GUIDE.md': 'It doubles.\n' } : { ...SOURCE, ...UNIT_TEST },
  submit: { handoff: development({ inline_requirements: ['double(2) returns 4'] }) },
});

async function planner(planning: Player, files: Files = {}) {
  const root = repositoryWith({ ...PROJECT, 'neuralrelay.yaml': pipeline('implementation') + NO_CHECKS, ...files });
  const { api, cues, env } = await openTheatre('', { planning, implementation });
  const cli = (...args: string[]) => launchCli(args, { cwd: root, env }).finished;
  onTestFinished(() => api.close());
  const json = async (...args: string[]) => JSON.parse((await cli(...args, '--json')).stdout);
  return { root, cues, cli, json };
}

test('a plan with a cycle goes back, and the mended one is built step by step', async () => {
  const cyclic = planned({ ...DOUBLE, after: ['guide'] }, GUIDE);
  const { root, cues, cli, json } = await planner(inTurn(cyclic, planned(DOUBLE, GUIDE)), { 'plan.yaml': 'mine' });
  writeFiles(root, { 'sketch.txt': 'x2' });
  const { code, stdout } = await cli('plan', 'Add doubling, with a guide', '--attach', 'sketch.txt');
  expect(cues[1]?.message).toContain('guide after double after guide');
  expect([code, readFileSync(join(root, 'plan.yaml'), 'utf8')]).toEqual([0, 'mine']);
  expect(stdout).toMatch(/guide after double[^]*neuralrelay batch plan-2.yaml/);
  expect(stdout).not.toMatch(/undo|commit|test/);

  const { entries } = loadBatchFile('plan-2.yaml', { root, cwd: root });
  expect(entries[0]?.text).toContain(DOUBLE.task);
  for (const { text, options } of entries) {
    expect(text).toContain(`${GOAL}\n\nConstraints:\n- Keep to CommonJS`);
    expect(options.attach).toEqual([expect.stringContaining('sketch.txt')]);
  }
  const { status, tasks } = await json('batch', 'plan-2.yaml');
  expect(status).toBe('passed');
  expect(git(root, 'diff', '--name-only', 'main', tasks[1].branch)).toBe(
    'GUIDE.md\nsrc/double.js\ntest/double.test.js\n',
  );
  const before = (await cli('batch', 'plan-2.yaml', '--status')).stdout;
  expect(before.match(/git merge \S+|The branch of guide has it too/g)).toEqual([
    'The branch of guide has it too',
    `git merge ${tasks[1].branch}`,
  ]);
  git(root, 'merge', '-q', tasks[0].branch);
  expect((await cli('runs')).stdout).toMatch(
    new RegExp(`${tasks[1].branch}.*\\n${tasks[0].id}.* merged .*\\n.*planned`),
  );
  const shown = (await cli('batch', 'plan-2.yaml', '--status')).stdout;
  expect([shown.match(/merged into main/g), shown.match(/git merge \S+/g)]).toEqual([
    ['merged into main'],
    [`git merge ${tasks[1].branch}`],
  ]);
  git(root, 'merge', '-q', '--squash', tasks[1].branch);
  git(root, 'commit', '-q', '-m', 'Add the guide');
  expect((await cli('runs')).stdout).toMatch(new RegExp(`${tasks[1].id}.* merged `));
  expect(cues.at(-1)?.brief).toMatch(
    /## Earlier steps\n.*\n- double: .* Changed: src\/double.js, test\/double.test.js/,
  );
});

test('it runs no test, may ask, overwrites nothing, and counts as no coding run', async () => {
  const question = { submit: { blocked: { reason: 'Unclear', questions: ['Which guide?'] } } };
  const config = { 'neuralrelay.yaml': "checks:\n  test: node -e \"fs.writeFileSync('ran', ''); process.exit(1)\"\n" };
  const { root, cues, cli, json } = await planner(inTurn(question, planned(DOUBLE, GUIDE)), config);
  expect(await cli('plan', 'Add doubling', '--output', 'package.json')).toMatchObject({ code: 2 });
  const { id, status } = await json('plan', 'Add doubling', '--output', 'steps.yaml', '--model', 'haiku');
  expect(status).toBe('paused');

  writeFiles(root, { 'steps.yaml': 'mine' });
  const blocked = await json('resume', '--answer', 'GUIDE.md');
  expect([blocked.status, readFileSync(join(root, 'steps.yaml'), 'utf8')]).toEqual(['failed', 'mine']);
  renameSync(join(root, 'steps.yaml'), join(root, 'mine.yaml'));
  expect(await json('resume')).toMatchObject({ status: 'passed', plan: { steps: [DOUBLE, GUIDE] } });
  expect([cues.length, existsSync(join(root, 'steps.yaml')), existsSync(join(root, 'ran'))]).toEqual([2, true, false]);

  const store = { root, handoffDir: '.neuralrelay/handoffs' };
  const found = summaryOf(store, id);
  expect(found?.kind === 'summary' && tallyOf(found.summary).runs).toBe(0);
  expect(readHistory(store)).toEqual([]);
  const { usage } = await json('status');
  expect(await json('report')).toMatchObject({ runs: 0, plans: { runs: 1, cost: { usage } } });
});

test('a note has it planned again, in the same conversation and into a new file', async () => {
  const { root, cues, cli, json } = await planner(
    inTurn(planned(DOUBLE, GUIDE), planned(DOUBLE), planned(GUIDE, DOUBLE)),
  );
  await cli('plan', 'Add doubling');
  writeFiles(root, { 'plan.yaml': 'edited' });
  expect(await cli('resume', '--rework')).toMatchObject({ code: 2, stderr: expect.stringContaining('Say what') });
  expect(await json('resume', '--rework', 'Drop the guide')).toMatchObject({
    status: 'passed',
    plan: { steps: [DOUBLE] },
  });
  await cli('tell', 'Keep it after all');
  expect((await cli('resume')).stdout).toContain('batch plan-3.yaml');

  expect(cues.slice(1).map(({ message }) => /^The user .*/m.exec(message)?.[0])).toEqual([
    'The user asks: Drop the guide',
    'The user adds: Keep it after all',
  ]);
  const read = (name) => readFileSync(join(root, name), 'utf8');
  expect(['plan.yaml', 'plan-2.yaml', 'plan-3.yaml'].map((name) => read(name).match(/name: \w+|edited/g))).toEqual([
    ['edited'],
    ['name: double'],
    ['name: guide', 'name: double'],
  ]);
});

test('a plan that is never mended fails, and what was paid for is kept', async () => {
  const { root, json } = await planner(() => planned(GUIDE));
  const { id, status, reason } = await json('plan', 'Add doubling');
  expect([status, existsSync(join(root, 'plan.yaml'))]).toEqual(['failed', false]);
  expect(reason.message).toContain('no task has the key "double"');
  const kept = /\S+\.json/.exec(reason.message)?.[0] ?? '';
  expect(readFileSync(join(root, '.neuralrelay/handoffs', id, kept), 'utf8')).toContain(GUIDE.task);
});

test('it is a slash command too', async () => {
  const theatre = await stageProject({ planning: () => planned(DOUBLE, GUIDE) });
  const { code, stdout } = await headless(theatre, '/neuralrelay:plan Add double(n) to src, with a guide');
  expect([code, stdout, ownRequests(theatre)]).toEqual([0, expect.stringContaining('batch plan.yaml'), []]);
  expect(existsSync(join(theatre.root, 'plan.yaml'))).toBe(true);
});
