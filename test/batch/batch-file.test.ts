import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { loadBatchFile } from '../../src/batch/batch-file.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { type Files, folderWith } from '../support/project.ts';

function load(text: string | Buffer, files: Files = {}) {
  const root = folderWith({ 'tasks.yaml': text, ...files });
  return { root, ...loadBatchFile('tasks.yaml', { root, cwd: root }) };
}

const texts = (text: string | Buffer) => load(text).entries.map((entry) => entry.text);
const keys = (text: string) => load(text).entries.map((entry) => entry.key);

describe('a task as people type it', () => {
  test.each([
    'Fix the parser: it hangs',
    'fix(auth): refresh: twice',
    'test: cover the parser',
    'Issue: the login is slow',
    'Fix issue #12 and #13',
    '#12 crashes on start',
    '[ui] Wrap long names',
    '`split` drops the last cent',
    '"Save" does nothing',
    "'Save' does nothing",
    '@ann says that 100% of C:\\temp is lost',
    '*args are ignored',
    '{name} is not filled in',
    '!important is stripped',
    '> is not escaped',
    'Do these:',
    'null',
  ])('%s', (task) => {
    expect(texts(`- ${task}\n- task: ${task}\n- quick: yes\n  task: ${task}\n`)).toEqual([task, task, task]);
  });

  test('what is written as YAML on purpose stays YAML', () => {
    const file = [
      "- 'It''s: quoted' # why",
      '- "Tab\\there"',
      '- |',
      '  Steps:',
      '  - first: this #1',
      '  task: not a key',
      '- task: >-',
      '    - folded: text',
      '  quick: true',
      '- &usual { task: In braces, quick: true }',
      '- <<: *usual',
      '  task: Merged',
      '- # nothing yet',
      '- A comment follows  # by two spaces',
    ];
    expect(texts(file.join('\n'))).toEqual([
      "It's: quoted",
      'Tab\there',
      'Steps:\n- first: this #1\ntask: not a key',
      '- folded: text',
      'In braces',
      'Merged',
      'A comment follows',
    ]);
    expect(load(file.join('\n')).warnings).toEqual([]);
  });

  test('a task may go on over lines, and lines keep their numbers', () => {
    const { entries } = load(
      '- Fix this: the\n  parser #4\n\n  Then:\n  - one\n  - two\n\n- task: Next: it\n    goes on\n  quick: y',
    );
    expect(entries).toMatchObject([
      { text: 'Fix this: the parser #4\nThen:\n- one\n- two', where: 'tasks.yaml:1' },
      { text: 'Next: it goes on', where: 'tasks.yaml:8', options: { quick: true } },
    ]);
  });

  test('a comment that may be part of the task is pointed out', () => {
    expect(load('- Allow # in names\n').warnings).toEqual([expect.stringContaining('tasks.yaml:1: "# in names"')]);
  });

  test('as Windows saves it, or under "tasks:"', () => {
    const text = '\ufeff- Add é: now\r\n- task: Two\r\n';
    for (const file of [text, Buffer.from(text, 'utf16le'), 'tasks:\n  - Add é: now\n  - task: Two\n'])
      expect(load(file).entries.map(({ key }) => key)).toEqual(keys('- Add é: now\n- Two'));
  });
});

test('options are spelled as settings or as flags, and files are found beside the list', () => {
  const { root, entries } = load(
    '- task-file: one.md\n  pipeline: mine.yaml\n  budget: $2\n- issue: #12\n  pr: yes\n- issue: 13\n  task: Only the API\n',
    { 'one.md': 'From a file\n', 'mine.yaml': '' },
  );
  expect(entries).toMatchObject([
    { text: 'From a file\n', options: { pipeline: join(root, 'mine.yaml'), budget_usd: 2 } },
    { key: 'issue-12', text: '', options: { issue: '12', pr: true } },
    { key: 'issue-13', text: 'Only the API' },
  ]);
});

describe('keys', () => {
  test('depend on neither place, options nor wrapping', () => {
    expect(keys('- Add a flag\n- 添加\n- { name: My Task, task: x }')).toEqual([
      expect.stringMatching(/^add-a-flag-[\da-f]{6}$/),
      expect.stringMatching(/^task-[\da-f]{6}$/),
      'My Task',
    ]);
    expect(keys('- Other\n- quick: true\n  task: Add a\n    flag')[1]).toBe(keys('- Add a flag')[0]);
  });

  test('differ for a task that is listed twice, which is pointed out', () => {
    const { entries, warnings } = load('- Same\n- Same\n- { task: Same, quick: true }');
    expect(new Set(entries.map(({ key }) => key)).size).toBe(3);
    expect(warnings).toEqual(['tasks.yaml:2: this task is also at tasks.yaml:1. Each gets its own run.']);
  });
});

test.each([
  ['', 'expected 1 to 200 tasks'],
  ['- x\n'.repeat(201), 'got 201'],
  ['First task\nSecond task\n', 'Begin each task with "- "'],
  ['- tsak: Add a flag', 'Did you mean "task"?'],
  ['- Add a flag\n  quick: true', 'tasks.yaml:1'],
  ['- task: x\n  piepline: y', 'tasks.yaml:2:3: unknown key "piepline"'],
  ['- task: x\n  pipeline: tdd-strikt', 'Did you mean "tdd-strict"?'],
  ['- task: x\n  budget_usd: 0', 'an amount in US dollars above 0'],
  ['- task: x\n  budget_usd: 1\n  budget: 2', 'unknown key "budget"'],
  ['- task_file: gone.md', 'there is no "gone.md"'],
  ['- quick: true', '"task" is missing'],
  ['- { name: a, task: x }\n- { name: A, task: y }', 'Names must differ'],
])('refuses %j', (text, message) => {
  expect(() => load(text)).toThrow(message);
});

test('the example is sound', () => {
  expect(load(readFileSync(packageFile('examples', 'batch.yaml')))).toMatchObject({
    entries: { length: 4 },
    warnings: [],
  });
});

describe('after', () => {
  const two = '- { name: api, task: One }\n- { name: UI, task: Two }\n';

  test.each(['[api, ui]', 'api, UI', '\n    - api\n    - UI\n    - api'])('may be written %j', (written) => {
    expect(load(`${two}- task: Three\n  after: ${written}\n`).entries.map(({ after }) => after)).toEqual([
      [],
      [],
      [0, 1],
    ]);
  });

  test.each([
    [`${two}- task: Three\n  after: apj`, /tasks.yaml:4:\d+: after: no task has the key "apj". The keys are: api, UI/],
    ['- name: a\n  task: One\n  after: A', /tasks.yaml:3:\d+: after: "A" cannot come after itself/],
    [
      ['a, after: c', 'b, after: a', 'c, after: b'].map((fields) => `- { task: Do, name: ${fields} }\n`).join(''),
      /tasks.yaml:2:\d+: after: these wait for each other, so none could start: b after a after c after b/,
    ],
    [`${two}- task: Three\n  after: { api: yes }`, /tasks.yaml:4:\d+: after: expected a name/],
  ])('is refused in %j', (text, message) => {
    expect(() => load(text)).toThrow(message);
  });
});
