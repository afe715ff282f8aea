import { join } from 'node:path';
import { expect, it } from 'vitest';
import { loadComparison } from '../../src/compare/compare-file.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { type Content, refusal, utf16 } from '../config/load.ts';
import { type Files, folderWith } from '../support/project.ts';
import { pipeline } from '../support/runs.ts';

function load(text: Content, files: Files = {}) {
  const root = folderWith({ 'compare.yaml': text, ...files });
  return loadComparison('compare.yaml', { root, cwd: root });
}

it('takes a bare list as tasks for the three usual arms, with their gates off', () => {
  const config = pipeline('requirements, approval: required', 'implementation', 'review');
  const { tasks, arms, repeats } = load(utf16('- One # easy\r\n- “Two”\r\n-\r\n'), { 'neuralrelay.yaml': config });
  expect(tasks.map(({ name, text }) => [name, text])).toEqual([
    ['task-1', 'One'],
    ['task-2', 'Two'],
  ]);
  expect(repeats).toBe(1);
  expect(
    arms.map(({ name, plan }) => [name, plan.stages.length, plan.settings.briefs, plan.settings.maxReworkCycles]),
  ).toEqual([
    ['single', 1, 'full', 0],
    ['task-alone', 3, 'task', 2],
    ['briefs', 3, 'full', 2],
  ]);
  expect(arms[0]?.plan.stages[0]?.agent).toBe('dev-agent');
  expect(arms.flatMap(({ plan }) => plan.stages).filter(({ approval }) => approval)).toEqual([]);
});

it("takes plain and quick as arms, and gives plain the project's permissions unless the file has others", () => {
  const files = { 'neuralrelay.yaml': `${pipeline('review')}settings:\n  permissions: sandbox\n  runner: codex\n` };
  const armsOf = (more: string) =>
    load(`tasks: [a]\narms: [Plain, quick]\n${more}`, files).arms.map(({ name, kind, plan: { stages, settings } }) => [
      `${name} ${kind} ${settings.permissions}`,
      ...stages.map(({ runner, model }) => (runner === 'claude' ? model : runner)),
    ]);
  expect(armsOf('')).toEqual([
    ['plain plain sandbox', 'opus'],
    ['quick quick sandbox', 'codex', 'codex'],
  ]);
  expect(armsOf('plain: { model: haiku, permissions: shell }')).toEqual([
    ['plain plain shell', 'haiku'],
    ['quick quick sandbox', 'codex', 'codex'],
  ]);
});

it('finds what it names beside the file, then in the root', () => {
  const root = folderWith({
    'bench/compare.yaml': `arms: [tdd-strict, lean.yaml]
tasks:
  - { task_file: a.md, check: make, hidden: [spec, { from: b.js, to: test/b.js }] }`,
    'bench/a.md': 'Do A',
    'bench/b.js': 'B',
    'bench/lean.yaml': pipeline('implementation'),
    'spec/deep/c.js': 'C',
  });
  const { tasks, arms, secrets } = loadComparison('compare.yaml', { root, cwd: join(root, 'bench') });
  expect(arms.map(({ name, plan }) => [name, plan.stages.length])).toEqual([
    ['tdd-strict', 5],
    ['lean', 1],
  ]);
  expect(tasks[0]?.text).toBe('Do A');
  expect(tasks[0]?.hidden.map(({ path, content }) => `${path} ${String(content)}`)).toEqual([
    'spec/deep/c.js C',
    'test/b.js B',
  ]);
  expect(secrets).toEqual(['bench/compare.yaml', 'spec', 'bench/b.js'].map((path) => join(root, path)));
});

it.each([
  ['', '1:1: the file: expected a list of tasks'],
  ['tasks: []', '1:8: expected 1 to 200 tasks'],
  ['repeats: 2', '1:1: "tasks" is missing'],
  ['tasks: [a]\nrepeat: 2', '2:1: unknown key "repeat" at the top level. Did you mean "repeats"?'],
  ['tasks: [a]\nrepeats: 0', '2:10: repeats: expected a whole number from 1 to 50'],
  ['tasks: [a]\narms: []', '2:7: arms: expected 1 to 12'],
  ['tasks: [a]\narms: [breifs]', 'Did you mean "briefs"?'],
  ['tasks: [a]\narms: [plian]', 'Did you mean "plain"?'],
  ['tasks: [a]\nmodel: opus', 'It belongs under "plain:"'],
  ['tasks: [a]\nplain: { permissions: all }', 'expected checks, sandbox or shell'],
  ['tasks: [a]\narms: single, briefs', 'Write a list as'],
  ['tasks: [a]\narms: [single, Single]', 'is also called "single"'],
  ['tasks: [a]\narms: [outside.yaml]', '2:8: arms: the stage "implementation" of outside.yaml has "runner: external"'],
  ['- Fix the parser: it hangs', 'must stand between single quotes'],
  ['- Fix issue #12', 'YAML takes "#12" for a comment'],
  ['- { task: a, chek: b }', 'Did you mean "check"?'],
  ['- { check: b }', '"task" is missing'],
  ['- { task: a, task_file: h.js }', 'both "task" and "task_file"'],
  ['- { task_file: none.md }', 'there is no "none.md"'],
  ['- { task: a, name: ../x }', 'name: expected a name'],
  ['- { task: a, name: x }\n- { task: b, name: X }', '2:3: the task on line 1 is also called "x"'],
  ['- { task: a, hidden: h.js }', 'no "check" to run them'],
  ['- { task: a, check: b, hidden: none.js }', 'there is no "none.js"'],
  ['- { task: a, check: b, hidden: . }', 'holds the whole project'],
  ['- { task: a, check: b, hidden: { from: h.js, to: ../h.js } }', 'is outside the project'],
])('refuses %j', (text, message) => {
  const files = { 'h.js': 'x', 'outside.yaml': pipeline('implementation, runner: external') };
  expect(refusal(() => load(text, files))).toEqual([expect.stringContaining(message)]);
});

it('loads the example', () => {
  const root = packageFile('examples/sample-project');
  expect(loadComparison('../compare.yaml', { root, cwd: root }).tasks).toHaveLength(2);
});
