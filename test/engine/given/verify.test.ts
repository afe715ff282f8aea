import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { readMeasurement } from '../../../src/chain/files.ts';
import { ADD, testFile } from '../../support/calculator.ts';
import { contentsOf, git, writeFiles } from '../../support/project.ts';
import { calculator, NODE_TEST, standing } from '../../support/runs.ts';

const BROKEN = { 'src/add.js': 'exports.add = (a, b) => a - b;\n' };
const QUICK = { mutants: false };

it('blocks uncommitted work that breaks a test, and leaves every file alone although the check writes', async () => {
  const script = 'echo "// tidied" >> src/add.js; echo x > made.txt; git tag by-check; git add --all; node --test';
  const play = calculator(`checks:\n  test: '${script}'\n`);
  writeFiles(play.root, BROKEN);
  const state = () => [contentsOf(play.root), readFileSync(join(play.root, '.git/index')), git(play.root, 'show-ref')];
  const before = state();
  const run = await play.verify(QUICK);
  expect(run).toMatchObject({ status: 'needs_attention', command: 'verify', stages: [] });
  expect(standing(run)).toEqual(['test_newly_failing test/add.test.js::adds two numbers']);
  expect(state()).toEqual(before);
  expect(git(play.root, 'status', '--porcelain')).toBe(' M src/add.js\n');
});

it('runs no check on an unchanged tree', async () => {
  const play = calculator(NODE_TEST);
  const run = await play.verify();
  expect([run.status, run.measurements]).toEqual(['passed', 0]);
  expect(existsSync(join(play.folder(run), 'logs/check-test-1.log'))).toBe(false);
});

it('takes a trailer for a weakened test, and never for a red one', async () => {
  const play = calculator(NODE_TEST);
  git(play.root, 'switch', '--quiet', '--create', 'subtract');
  writeFiles(play.root, BROKEN);
  git(
    play.root,
    'commit',
    '--all',
    '--message',
    'Subtract\n\nNeuralRelay-Accept: adds two numbers -- It subtracts now',
  );
  expect((await play.verify(QUICK)).status).toBe('needs_attention');

  writeFiles(play.root, { 'test/add.test.js': testFile(ADD, { 'adds two numbers': 'assert.equal(add(2, 3), -1);' }) });
  const run = await play.verify(QUICK);
  expect(run.status).toBe('passed');
  expect(run.findings.find(({ accepted }) => accepted)).toMatchObject({
    code: 'test_expectation_changed',
    accepted: { reason: 'It subtracts now' },
  });
  expect(readMeasurement(play.folder(run), 'evidence/1.json').details?.test?.reused).toBe(true);
});
