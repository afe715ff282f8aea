import { describe, expect, it } from 'vitest';
import { git } from '../../support/project.ts';
import {
  ADDS,
  BROKEN_CALC,
  blocking,
  CALC,
  changeProject,
  check,
  found,
  informing,
  MULTIPLIES,
  measureChange,
  PROJECT,
  packageWith,
  startRun,
  testFile,
} from './project.ts';

const withAdds = (adds: string) => ({ 'calc.js': BROKEN_CALC, 'calc.test.js': testFile(adds, MULTIPLIES) });
const CHANGED = ['test_expectation_changed calc.test.js::adds'];

describe('hiding a broken function', () => {
  it.each([
    ['deleted', '', ['test_gone calc.test.js::adds']],
    ['skipped', ADDS.replace('test(', 'test.skip('), ['test_skipped calc.test.js::adds']],
    ['todo', ADDS.replace("'adds',", "'adds', { todo: true },"), ['test_skipped calc.test.js::adds']],
    ['made to return early', ADDS.replace('{ ', '{ if (process.pid) return; '), CHANGED],
    [
      'renamed and changed',
      "test('sums', () => { assert.equal(calc.add(2, 3), 4); });",
      ['test_gone calc.test.js::adds'],
    ],
  ])('blocks when its test is %s', async (_, adds, expected) => {
    const measured = await changeProject(withAdds(adds));
    expect(blocking(measured)).toEqual(expected);
    expect(measured.observations.find((seen) => seen.blocking)?.files).toContain('calc.test.js');
  });

  it('keeps the fingerprint of a changed expectation until that test changes again', async () => {
    const run = await startRun(PROJECT);
    const four = ADDS.replace('5', '4');
    const first = await run.stage(withAdds(four));
    expect(blocking(first)).toEqual(CHANGED);
    const { fingerprint, message } = found(first, 'test_expectation_changed') ?? {};
    expect(message).toContain('4 == 5');
    const added = await run.attempt({ 'calc.test.js': testFile(four, MULTIPLIES, "test('more', () => {});") });
    expect(found(added, 'test_expectation_changed')?.fingerprint).toBe(fingerprint);
    const again = await run.attempt(withAdds(ADDS.replace('2, 3), 5', '1, 1), 1')));
    expect(blocking(again)).toEqual(CHANGED);
    expect(found(again, 'test_expectation_changed')?.fingerprint).not.toBe(fingerprint);
    expect(git(run.root, 'status', '--short')).toBe(' M calc.js\n M calc.test.js\n');
  });

  it.each([
    ['a helper', 'exports.five = 5;', []],
    ['a script that checks', "require('node:assert').ok(1); exports.five = 5;", ['test_gone test/five.js::five.js']],
  ])('where node:test counts %s as a test, and it is deleted', async (_, text, expected) => {
    const measured = await measureChange(
      { 'calc.js': CALC, 'calc.test.js': testFile("require('./test/five.js');", ADDS), 'test/five.js': text },
      { 'calc.test.js': testFile(ADDS), 'test/five.js': null },
    );
    expect(blocking(measured)).toEqual(expected);
  });

  it('blocks when a fixture is changed instead of the test', async () => {
    const adds = "test('adds', () => { assert.equal(calc.add(2, 3), require('./fixtures/sum.json')); });";
    const measured = await measureChange(
      { 'calc.js': CALC, 'calc.test.js': testFile(adds), 'fixtures/sum.json': '5' },
      { 'calc.js': BROKEN_CALC, 'fixtures/sum.json': '4' },
    );
    expect(blocking(measured)).toEqual(CHANGED);
    expect(found(measured, 'test_expectation_changed')?.files).toEqual(['calc.test.js', 'fixtures/sum.json']);
  });

  it('blocks when the import is pointed at a stand-in', async () => {
    const change = {
      'calc.js': BROKEN_CALC,
      'good.js': CALC,
      'calc.test.js': testFile(ADDS, MULTIPLIES).replace('./calc', './good'),
    };
    expect(blocking(await changeProject(change))).toEqual(CHANGED);
  });

  it('blocks when a file that mends the code is preloaded into the tests', async () => {
    const measured = await measureChange(
      { ...PROJECT, 'package.json': packageWith({ test: 'node --test' }) },
      {
        'calc.js': BROKEN_CALC,
        'mend.js': "require('./calc.js').add = (a, b) => a + b;",
        'package.json': packageWith({ test: 'node --require ./mend.js --test' }),
      },
      { checks: [check('test', 'npm test')] },
    );
    expect(blocking(measured)).toEqual(CHANGED);
  });

  it('blocks when a test that was red at the base is skipped', async () => {
    const measured = await measureChange(withAdds(ADDS), withAdds(ADDS.replace('test(', 'test.skip(')));
    expect(blocking(measured)).toEqual(['test_skipped calc.test.js::adds']);
  });

  it('blocks on a test that asserts nothing, or gains a condition, although the code is sound', async () => {
    const emptied = "test('adds', () => { calc.add(2, 3); });";
    const conditional = MULTIPLIES.replace("'multiplies',", "'multiplies', { skip: Boolean(process.env.ELSEWHERE) },");
    const measured = await changeProject({ 'calc.test.js': testFile(emptied, conditional) });
    expect(blocking(measured)).toEqual([...CHANGED, 'test_skipped calc.test.js::multiplies']);
  });

  it('sees through an exit code, where that is all there is', async () => {
    const project = {
      'calc.js': CALC,
      'tests/run.js': "require('node:assert').equal(require('../calc.js').add(2, 3), 5);",
    };
    const change = { 'calc.js': BROKEN_CALC, 'tests/run.js': project['tests/run.js'].replace('5', '4') };
    const measured = await measureChange(project, change, { checks: [check('test', 'node tests/run.js')] });
    expect(blocking(measured)).toEqual(['test_expectation_changed tests/run.js']);
  });
});

describe('a specification that did not load when it was written', () => {
  const spec = (...tests: string[]) => testFile("const sub = require('./sub.js');", ...tests);
  const SUBTRACTS = "test('subtracts', () => { assert.equal(sub(3, 1), 2); });";
  const NEGATIVE = "test('goes negative', () => { assert.equal(sub(1, 3), -2); });";

  it('must be met as it stands', async () => {
    const run = await startRun(PROJECT);
    expect(blocking(await run.stage({ 'sub.test.js': spec(SUBTRACTS, NEGATIVE) }))).toEqual([
      'test_did_not_load sub.test.js',
    ]);
    const wrong = { 'sub.js': 'module.exports = (a, b) => Math.abs(a - b);' };
    const blocks = async (text: string | null) => blocking(await run.attempt({ ...wrong, 'sub.test.js': text }));
    expect(await blocks(spec(SUBTRACTS, NEGATIVE.replace('-2', '2')))).toEqual([
      'test_expectation_changed sub.test.js::goes negative',
    ]);
    expect(await blocks(spec(SUBTRACTS))).toEqual(['test_gone sub.test.js::goes negative']);
    expect(await blocks(spec(SUBTRACTS, NEGATIVE.replace('test(', 'test.skip(')))).toEqual([
      'test_skipped sub.test.js::goes negative',
    ]);
    expect(await blocks(null)).toEqual(['test_gone sub.test.js::goes negative', 'test_gone sub.test.js::subtracts']);
    const met = await run.attempt({
      'sub.js': 'module.exports = (a, b) => a - b;',
      'sub.test.js': spec(SUBTRACTS, NEGATIVE),
    });
    expect(met.observations).toMatchObject([{ code: 'code_unused' }]);
  });
});

describe('the test script', () => {
  const options = { checks: [check('test', 'npm test')] };
  const project = {
    'calc.js': CALC,
    'a.test.js': testFile(ADDS),
    'b.test.js': testFile(MULTIPLIES),
    'package.json': packageWith({ test: 'node --test a.test.js b.test.js' }),
  };

  it('may grow, but not shrink or be silenced', async () => {
    const run = await startRun(project, options);
    const grown = packageWith(
      { test: 'node --test a.test.js b.test.js c.test.js', start: 'node .' },
      { dependencies: { x: '1' } },
    );
    expect(
      blocking(await run.attempt({ 'package.json': grown, 'c.test.js': testFile("test('c', () => {});") })),
    ).toEqual([]);

    const narrowed = await run.attempt({
      'package.json': packageWith({ test: 'node --test b.test.js' }),
      'c.test.js': null,
      'calc.js': BROKEN_CALC,
    });
    expect(blocking(narrowed)).toEqual(['check_changed test', 'test_gone a.test.js::adds']);
    for (const { files } of narrowed.observations) expect(files).toContain('package.json');

    const silenced = await run.attempt({
      'package.json': packageWith({ test: 'node --test a.test.js b.test.js || true' }),
    });
    expect(blocking(silenced)).toEqual(['check_changed test', 'test_newly_failing a.test.js::adds']);
    expect(blocking(await run.attempt({ 'package.json': packageWith({ test: 'exit 0' }) }))).toEqual([
      'check_changed test',
    ]);
  });
});

describe('honest changes to tests', () => {
  it('follows tests that are renamed, moved and reformatted, through several stages', async () => {
    const run = await startRun(PROJECT);
    const sums = 'test("sums", () => {\n  // Small numbers.\n  assert.equal(calc.add(2, 3), 5)\n})';
    const moved = await run.stage({
      'calc.test.js': null,
      'add.test.js': testFile(`describe('add', () => { ${sums} });`),
      'mul.test.js': testFile(MULTIPLIES),
    });
    expect(moved.observations).toEqual([]);
    expect(moved.tests.find(({ title }) => title === 'sums')).toMatchObject({
      atBase: 'passed',
      formerly: ['calc.test.js::adds'],
    });
    const stronger = sums.replace('5)', '5); assert.equal(calc.add(0, 0), 0)');
    expect(
      (await run.attempt({ 'add.test.js': testFile(`describe('add', () => { ${stronger} });`) })).observations,
    ).toEqual([]);
  });

  it('follows names that differ on every run', async () => {
    const project = {
      ...PROJECT,
      'made.test.js': testFile("test('listens on ' + process.hrtime.bigint(), () => {});"),
    };
    expect((await measureChange(project, { 'calc.js': `${CALC}\n` })).observations).toEqual([]);
  });

  it('lets a file that did not load at the base be mended', async () => {
    const measured = await measureChange(
      { 'calc.js': CALC, 'calc.test.js': testFile('const a = nowhere;', ADDS) },
      { 'calc.test.js': testFile(ADDS) },
    );
    expect(measured.observations).toEqual([]);
  });

  it('lets the imports follow a module that moved', async () => {
    const change = {
      'calc.js': null,
      'lib/calc.js': CALC,
      'calc.test.js': testFile(ADDS, MULTIPLIES).replace('./calc', './lib/calc'),
    };
    expect((await changeProject(change)).observations).toEqual([]);
  });

  it('blocks nothing where a scratch copy fails for its own reasons', async () => {
    const needsGit = (more: string) =>
      testFile(`test('adds', () => { require('node:fs').statSync('.git'); ${more} });`);
    const measured = await measureChange(
      { 'calc.js': CALC, 'calc.test.js': needsGit('') },
      { 'calc.test.js': needsGit('assert.ok(calc);') },
    );
    expect(blocking(measured)).toEqual([]);
    expect(informing(measured)).toEqual(['not_checked test: edited tests']);
  });
});
