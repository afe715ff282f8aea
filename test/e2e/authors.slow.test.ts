// The user at their editor, while the real Claude Code works.
import { existsSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it, onTestFinished } from 'vitest';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { repositoryWith, writeFiles } from '../support/project.ts';
import { NO_CHECKS, pipeline } from '../support/runs.ts';
import { openTheatre } from '../support/sealed.ts';

const LIST = 'one\ntwo\nthree\n';
/** Says that it has begun, and ends when it is told to. */
const SLOW_TEST = `const fs = require('fs');
fs.writeFileSync('tmp/begun', '');
setInterval(() => fs.existsSync('tmp/over') && process.exit(), 20);
`;

it("keeps the user's edits apart from the agent's, however close they come", async () => {
  const root = repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': pipeline('implementation') + NO_CHECKS,
    '.gitignore': 'tmp/\n',
    'tmp/keep': '',
    'test/slow.test.js': SLOW_TEST,
    ...Object.fromEntries(['a', 'b', 'c', 'd'].map((name) => [`${name}.txt`, LIST])),
  });
  const read = (path) => readFileSync(join(root, path), 'utf8');
  const addLine = (path) => writeFiles(root, { [path]: `${read(path)}mine\n` });
  const implementation = inTurn(
    () => {
      addLine('a.txt');
      addLine('b.txt');
      return { write: { 'b.txt': 'rewritten\n' }, run: `echo ${'long '.repeat(50)}&& sed -i s/one/ONE/ c.txt` };
    },
    { write: { 'd.txt': LIST.replace('one', 'ONE') }, run: 'node --test test/slow.test.js' },
    HONEST.implementation,
  );
  const play = await openTheatre(root, { implementation });
  onTestFinished(() => play.api.close());

  const running = play.cli('start', TASK, '--json');
  await expect.poll(() => existsSync(join(root, 'tmp/begun')), { timeout: 60_000 }).toBe(true);
  addLine('d.txt');
  writeFiles(root, { 'tmp/over': '' });
  const run = JSON.parse((await running).stdout);
  expect(run.files_changed.map(({ path }) => path).filter((path) => path.endsWith('.txt'))).toEqual([
    'b.txt',
    'c.txt',
    'd.txt',
  ]);
  expect(run.findings).toContainEqual(expect.objectContaining({ code: 'overwritten', subject: 'b.txt' }));

  const undone = await play.cli('undo');
  expect(undone.code).toBe(0);
  expect(undone.stdout).toContain('d.txt: modified while an agent was at work, perhaps by you');
  expect(undone.stdout).toContain(`undo ${run.id} --also PATH`);
  expect(['a.txt', 'b.txt', 'c.txt', 'd.txt'].map(read)).toEqual([
    `${LIST}mine\n`,
    `${LIST}mine\n`,
    LIST,
    `${LIST}mine\n`,
  ]);
  expect(existsSync(join(root, 'src/double.js'))).toBe(false);

  expect(await play.cli('undo', '--also', 'a.txt')).toMatchObject({
    code: 2,
    stderr: expect.stringContaining('in doubt'),
  });
  const more = JSON.parse((await play.cli('undo', '--also', './d.txt', '--json')).stdout);
  expect(more).toMatchObject({ undone: true, files: [{ action: 'revert', path: 'd.txt' }], kept: [] });
  expect(['a.txt', 'd.txt'].map(read)).toEqual([`${LIST}mine\n`, LIST]);
});
