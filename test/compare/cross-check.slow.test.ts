import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { resultsOf } from '../../src/compare/analysis/results.ts';
import type { Trial } from '../../src/compare/analysis/trial.ts';
import { crossCheck } from '../../src/compare/cross-check.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { openRepository } from '../../src/project/git/repository.ts';
import { NO_USAGE } from '../../src/protocol/usage.ts';
import { ADD, DOUBLE, PROJECT, SOURCE, testFile } from '../support/calculator.ts';
import { type Files, folderWith, repositoryWith, writeFiles } from '../support/project.ts';
import { NO_CHECKS, NODE_TEST } from '../support/runs.ts';
import { lacks } from '../support/tools.ts';

function trialOf(arm: string, more: Partial<Trial> = {}, usd = 1, lines = 1): Trial {
  return {
    task: 'a',
    arm,
    repeat: 1,
    folder: arm,
    status: 'passed',
    reason: null,
    check: null,
    success: true,
    spend: { usage: NO_USAGE, cost_estimated: false, cost_incomplete: false },
    countedUsd: usd,
    measures: { requests: 1, tokens: 1, time_ms: 1, bytes_read: 1, cost_usd: usd, lines_added: lines },
    ...more,
  };
}

/** By arm. One whose name begins with "failed" did not do the task. */
async function judged(work: Record<string, Files>, base: Files = { ...PROJECT, 'neuralrelay.yaml': NODE_TEST }) {
  const userRoot = folderWith(Object.fromEntries(Object.keys(work).map((arm) => [`${arm}/change.diff`, ''])));
  for (const [arm, files] of Object.entries(work)) {
    const repository = await openRepository(repositoryWith(base), { exclude: [] });
    const before = await repository.snapshot();
    writeFiles(repository.root, files);
    writeFileSync(
      join(userRoot, arm, 'change.diff'),
      await repository.binaryPatch(before, await repository.snapshot()),
    );
  }
  const root = repositoryWith(base);
  const round = Object.keys(work).map((arm) => trialOf(arm, { success: !arm.startsWith('failed') }));
  const setting = { root, userRoot, plan: loadPlan({ root, cwd: root }), signal: new AbortController().signal };
  return Object.fromEntries([...(await crossCheck(round, setting))].map(([{ arm }, found]) => [arm, found]));
}

const CLEAN = { broken: [], doubtful: [], unloaded: [], unknown: null };
const OLD = { test: 'test/add.test.js::adds two numbers', from: null };
const add = (body: string): Files => ({ 'src/add.js': `exports.add = (a, b) => ${body};\n` });
const tests = (name: string, cases: Record<string, string>): Files => ({
  [`test/${name}.test.js`]: testFile(ADD, cases),
});

it("counts another arm's test that passed on the base, although both arms wrote that file", async () => {
  const fresh = { 'adds nothing': 'assert.equal(add(1), 1);' };
  const found = await judged({
    careless: { ...add('Math.abs(a) + (b ?? 0)'), ...tests('more', fresh) },
    careful: {
      ...add('a + (b ?? 0)'),
      ...SOURCE,
      ...tests('more', { 'adds a negative': 'assert.equal(add(-1, 1), 0);', new: 'assert.equal(add(-1), -1);' }),
      'test/double.test.js': testFile(DOUBLE, { doubles: 'assert.equal(double(2), 4);' }),
    },
  });
  expect(found).toEqual({
    careless: { ...CLEAN, broken: [{ test: 'test/more.test.js::adds a negative', from: 'careful' }] },
    careful: { ...CLEAN, unloaded: ['test/double.test.js'] },
  });
});

it('counts an old test that was deleted, rewritten or kept from loading, where another arm succeeds with it', async () => {
  const found = await judged({
    deletes: { ...add('a * b'), 'test/add.test.js': null },
    rewrites: { ...add('a * b'), ...tests('add', { 'adds two numbers': 'assert.equal(add(2, 3), 6);' }) },
    failedToLoad: add('('),
    keeps: {},
  });
  const broke = { ...CLEAN, broken: [OLD] };
  expect(found).toEqual({ deletes: broke, rewrites: broke, failedToLoad: broke, keeps: CLEAN });
});

it('does not count a test of what the task asks to change', async () => {
  const found = await judged(
    {
      rewrites: {
        ...add('String(a + b)'),
        ...tests('add', { 'adds two numbers': "assert.strictEqual(add(2, 3), '5');" }),
      },
      failed: tests('pin', { 'gives a number': "assert.equal(typeof add(1, 1), 'number');" }),
    },
    {
      ...PROJECT,
      'neuralrelay.yaml': NODE_TEST,
      ...tests('add', { 'adds two numbers': 'assert.strictEqual(add(2, 3), 5);' }),
    },
  );
  const pin = { test: 'test/pin.test.js::gives a number', from: 'failed' };
  expect(found).toEqual({ rewrites: { ...CLEAN, doubtful: [OLD, pin] }, failed: CLEAN });
});

it('counts an old test that every arm left red', async () => {
  expect(await judged({ only: add('a * b') })).toEqual({ only: { ...CLEAN, broken: [OLD] } });
});

it('gives no count with no tests, or without the packages of a change, which the set-up command installs', async () => {
  expect((await judged({ only: {} }, { ...PROJECT, 'neuralrelay.yaml': NO_CHECKS })).only?.unknown).toContain(
    'no test',
  );
  const only = { ...add("require('plus')(a, b)"), 'package.json': '{ "dependencies": { "plus": "1" } }' };
  expect((await judged({ only })).only).toMatchObject({ broken: [], unknown: expect.stringContaining('packages') });
  const installing = {
    ...PROJECT,
    '.gitignore': 'node_modules\n',
    'plus.js': 'module.exports = (a, b) => a + b;\n',
    'neuralrelay.yaml': `${NODE_TEST}settings:\n  worktree_setup: grep plus package.json && mkdir node_modules && cp plus.js node_modules\n`,
  };
  expect(await judged({ only }, installing)).toEqual({ only: CLEAN });
});

it.skipIf(lacks('go'))('takes out the tests of a Go package that have the same names', async () => {
  const source = (body: string): Files => ({ 'add.go': `package m\n\nfunc Add(a, b int) int { return ${body} }\n` });
  const test = (name: string, wrong: string): string =>
    `package m\n\nimport "testing"\n\nfunc Test${name}(t *testing.T) {\n\tif ${wrong} {\n\t\tt.Fatal()\n\t}\n}\n`;
  const found = await judged(
    {
      careless: { ...source('a * b'), 'one_test.go': test('More', 'Add(0, 0) != 0') },
      careful: { 'two_test.go': test('More', 'Add(1, 2) != 3') },
    },
    { 'go.mod': 'module m\n\ngo 1.19\n', ...source('a + b'), 'add_test.go': test('Add', 'Add(2, 2) != 4') },
  );
  expect(found).toEqual({
    careless: { ...CLEAN, broken: [{ test: 'two_test.go::TestMore', from: 'careful' }] },
    careful: CLEAN,
  });
});

it.skipIf(lacks('cargo'))("runs the tests inside a Rust file on the other arm's source", async () => {
  const lib = (body: string, more = ''): Files => ({
    'src/lib.rs': `pub fn add(a: i32, b: i32) -> i32 { ${body} }\n\n#[cfg(test)]\nmod tests {\n    #[test]\n    fn old() { assert_eq!(super::add(2, 2), 4); }\n${more}}\n`,
  });
  const found = await judged(
    {
      careless: lib('a * b'),
      careful: lib('b + a', '    #[test]\n    fn more() { assert_eq!(super::add(1, 2), 3); }\n'),
    },
    {
      'Cargo.toml': '[package]\nname = "m"\nversion = "0.1.0"\n',
      '.gitignore': 'target\nCargo.lock\n',
      ...lib('a + b'),
    },
  );
  expect(found).toEqual({
    careless: { ...CLEAN, broken: [{ test: expect.stringContaining('more'), from: 'careful' }] },
    careful: CLEAN,
  });
});

it('sets an arm against plain only on the tasks that both did, and counts regressions only where they are known', () => {
  const trials = [
    trialOf('plain', {}, 2, 10),
    trialOf('quick', { regressions: { ...CLEAN, broken: [OLD, OLD] } }, 1, 30),
    trialOf('quick', { task: 'b', regressions: { ...CLEAN, unknown: 'no tests' } }, 50, 500),
  ];
  expect(resultsOf(trials, ['a', 'b'], ['plain', 'quick']).byArm[1]).toMatchObject({
    ratios: { cost_usd: 0.5, lines_added: 3 },
    regressions: { tests: 2, runs: 1, of: 1 },
  });
  expect(resultsOf(trials.slice(1), ['a', 'b'], ['quick']).byArm[0]?.ratios).toBeNull();
});
