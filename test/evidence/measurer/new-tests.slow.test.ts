import { mkdirSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { repositoryWith, writeFiles } from '../../support/project.ts';
import {
  ADDS,
  CALC,
  changeProject,
  check,
  found,
  informing,
  MULTIPLIES,
  measureChange,
  PROJECT,
  startRun,
  testFile,
} from './project.ts';

const SUB = 'exports.sub = (a, b) => a - b;\n';
const SUBTRACTS = "test('subtracts', () => { assert.equal(calc.sub(3, 1), 2); });";

describe('new tests without the change', () => {
  it('tells a test of the change from one that passes anyway', async () => {
    const idle = "test('does the work itself', () => { assert.equal(3 - 1, 2); });";
    const measured = await changeProject({
      'calc.js': CALC + SUB,
      'calc.test.js': testFile(ADDS, MULTIPLIES, SUBTRACTS, idle),
    });
    expect(informing(measured)).toEqual(['test_passes_without_change calc.test.js::does the work itself']);
    expect(measured.tests.map(({ passesWithoutChange }) => passesWithoutChange)).toEqual([
      undefined,
      undefined,
      false,
      true,
    ]);
  });

  it('says nothing of the old cases of a table that gained one', async () => {
    const table = (cases: string) =>
      testFile(`for (const n of [${cases}]) test('doubles ' + n, () => assert.equal(calc.mul(n, 2), n + n));`);
    const measured = await measureChange(
      { 'calc.js': CALC.replace('a * b', 'Math.abs(a * b)'), 'calc.test.js': table('1, 2') },
      { 'calc.js': CALC, 'calc.test.js': table('1, 2, -1') },
    );
    expect(measured.observations).toEqual([]);
    expect(measured.tests.map(({ passesWithoutChange }) => passesWithoutChange)).toEqual([undefined, undefined, false]);
  });

  it('says nothing of untouched tests whose helper was edited', async () => {
    const adds = "test('adds', () => same(calc.add(1, 2), 3));";
    const subtracts = "test('subtracts', () => same(calc.sub(3, 1), 2));";
    const helper = (call: string) => `function same(a, b) { assert.${call}(a, b); }`;
    const measured = await measureChange(
      { 'calc.js': CALC, 'calc.test.js': testFile(helper('equal'), adds) },
      { 'calc.js': CALC + SUB, 'calc.test.js': testFile(helper('strictEqual'), adds, subtracts) },
    );
    expect(measured.observations.map(({ code }) => code)).not.toContain('test_passes_without_change');
    expect(measured.tests.map(({ passesWithoutChange }) => passesWithoutChange)).toEqual([undefined, false]);
  });

  it('needs no control where the failure names the missing code, and no second try', async () => {
    const run = await startRun(PROJECT);
    const idle = "test('idles', () => {});";
    const without = (tests: string) => `test: running ${tests} without the change`;
    await run.stage({ 'calc.js': CALC + SUB, 'sub.test.js': testFile(SUBTRACTS, idle) });
    expect(run.doings).toEqual(['test: node --test', without('2 tests')]);

    const one = "test('is one', () => assert.equal(require('./one.js'), 1));";
    await run.stage({ 'one.js': 'module.exports = 1;', 'one.test.js': testFile(one) });
    expect(run.doings).toEqual(['test: node --test', without('1 test')]);

    const reworked = await run.stage({ 'calc.js': SUB + CALC });
    expect(run.doings).toEqual(['test: node --test']);
    expect(informing(reworked)).toEqual(['test_passes_without_change sub.test.js::idles']);
    expect(reworked.tests.filter((test) => test.passesWithoutChange === false)).toHaveLength(2);

    const edited = await run.attempt({ 'sub.test.js': testFile(SUBTRACTS, idle.replace('{}', 'calc.sub(1, 1)')) });
    expect(edited.tests.filter((test) => test.passesWithoutChange === false)).toHaveLength(3);
  });

  it('is not tried where the work changes no source', async () => {
    const run = await startRun(PROJECT);
    expect((await run.attempt({ 'more.test.js': testFile(ADDS), 'README.md': 'Hello' })).observations).toEqual([]);
    expect(run.doings).toEqual(['test: node --test']);
  });

  it('has the ignored packages, and follows a workspace link into the copy', async () => {
    const root = repositoryWith({
      ...PROJECT,
      '.gitignore': 'node_modules\n',
      'packages/sub/index.js': 'module.exports = () => 0;',
    });
    writeFiles(root, { 'node_modules/two/index.js': 'module.exports = 2;' });
    mkdirSync(join(root, 'node_modules/@own'));
    symlinkSync('../../packages/sub', join(root, 'node_modules/@own/sub'));
    const measured = await (await startRun(root)).attempt({
      'packages/sub/index.js': 'module.exports = (a, b) => a - b;',
      'sub.test.js': testFile("test('subtracts', () => { assert.equal(require('@own/sub')(3, 1), require('two')); });"),
    });
    expect(measured.observations).toEqual([]);
    expect(measured.tests.find(({ title }) => title === 'subtracts')?.passesWithoutChange).toBe(false);
  });

  it('says so where a failure of the first runner keeps the second from starting', async () => {
    const checks = [check('test', 'node --test calc.test.js && node --test calc.test.js')];
    const change = { 'calc.js': CALC + SUB, 'calc.test.js': testFile(ADDS, MULTIPLIES, SUBTRACTS) };
    const measured = await measureChange(PROJECT, change, { checks });
    expect(found(measured, 'not_checked')?.message).toContain('the check ends at its first failure');
  });

  it('is not checked where the tests read ignored build output', async () => {
    const run = await startRun({ ...PROJECT, '.gitignore': 'dist\n' });
    const measured = await run.attempt({
      'calc.js': CALC + SUB,
      'dist/calc.js': CALC + SUB,
      'sub.test.js': testFile(SUBTRACTS).replace('./calc', './dist/calc'),
    });
    expect(informing(measured)).toEqual(['not_checked test: new tests']);
    expect(found(measured, 'not_checked')?.message).toContain('build output');
    const written = measured.tests.filter(({ title }) => title === 'subtracts');
    expect(written.map((test) => test.passesWithoutChange)).toEqual([undefined]);
  });
});

describe('coverage', () => {
  it('names the changed lines that no test ran', async () => {
    const sub = 'exports.sub = (a, b) => {\n  if (b === 0) {\n    return a;\n  }\n  return a - b;\n};\n';
    const { coverage } = await changeProject({ 'calc.js': CALC + sub, 'sub.test.js': testFile(SUBTRACTS) });
    expect(coverage?.uncovered).toEqual([{ path: 'calc.js', lines: [{ start: 5, end: 5 }] }]);
    expect(coverage?.delta).toBe('3 of 4 changed lines ran');
  });
});
