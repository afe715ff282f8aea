import { join } from 'node:path';
import { expect, it } from 'vitest';
import { judgeCommand, judgeEdit } from '../../../src/runners/codex/approvals.ts';
import type { Policy } from '../../../src/runners/runner.ts';
import { scratchFolder } from '../../support/project.ts';
import { READER, WRITER } from '../contract/harness.ts';

const root = scratchFolder();
const SHELL: Policy = { ...WRITER, level: 'shell' };

it.each<[string, Policy, string | undefined]>([
  ['cat a.txt | wc -l && node check.js --all', WRITER, 'runs'],
  ['npm install left-pad', WRITER, 'npm install left-pad'],
  ['npm install left-pad', { ...WRITER, allow: ['npm install'] }, 'runs'],
  ['make build', { ...WRITER, allow: ['Bash(make:*)'] }, 'runs'],
  ['make build', { ...WRITER, tools: ['Edit', 'Bash(make *)'] }, 'runs'],
  ['npm install', { ...READER, allow: ['npm install'] }, undefined],
  ['node check.js', READER, 'runs'],
  ['node check.js', { ...READER, tools: ['Read'] }, undefined],
  ['rg double src', { ...READER, tools: ['Read'] }, 'runs'],
  ['npm install', SHELL, 'runs'],
  ['ls && rm -r src', { ...SHELL, deniedUses: ['Bash(rm:*)'] }, undefined],
  ['git stash', SHELL, undefined],
  ['echo x > ./.neuralrelay/a', SHELL, undefined],
])('judges `%s`, case %#', (line, policy, expected) => {
  const denial = judgeCommand(line, { root, policy });
  expect(denial ? denial.denial?.rule : 'runs').toBe(expected);
});

it('judges a command in the folder where it would run', () => {
  const judged = (line: string, folder: string) => judgeCommand(line, { root, policy: WRITER }, join(root, folder));
  expect([judged('node check.js', "it's here"), judged('rm a', '.')]).toEqual([undefined, undefined]);
  expect([judged('node check.js', '..'), judged('rm config', '.git')]).not.toContain(undefined);
});

it.each([
  [['src/a.js', 'neuralrelay.yaml.md', '.github/a.yml'], true],
  [['src/a.js', 'NeuralRelay.yaml'], false],
  [['.neuralrelay/handoffs/a.json'], false],
  [['.git/config'], false],
  [['../a.js'], false],
  [[], false],
])('judges an edit of %j', (paths, allowed) => {
  const edits = paths.map((file_path) => ({ id: '', name: 'Edit', input: { file_path } }));
  expect(judgeEdit(edits, { root, policy: WRITER }) === undefined).toBe(allowed);
});
