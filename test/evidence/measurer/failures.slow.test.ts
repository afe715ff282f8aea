import { writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder, writeFiles } from '../../support/project.ts';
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

const RED = "test('was red', () => { assert.equal(1, 2); });";

describe('whose failure it is', () => {
  it('names a broken test with its own message, and clears when it is mended', async () => {
    const run = await startRun(PROJECT);
    const broken = await run.attempt({ 'calc.js': BROKEN_CALC });
    expect(blocking(broken)).toEqual(['test_newly_failing calc.test.js::adds']);
    expect(found(broken, 'test_newly_failing')?.message).toContain('4 == 5');
    expect(broken.checks[0]?.counts).toEqual({ passed: 1, failed: 1, skipped: 0 });
    expect((await run.attempt({ 'calc.js': `${CALC}\n` })).observations).toEqual([]);
  });

  it('only informs of an old red test and an old file that does not load', async () => {
    const project = { ...PROJECT, 'red.test.js': testFile(RED), 'old.test.js': "require('./missing.js');" };
    const measured = await measureChange(project, { 'calc.js': `${CALC}\n` });
    expect(blocking(measured)).toEqual([]);
    expect(informing(measured)).toEqual(['test_already_failing red.test.js::was red', 'test_did_not_load old.test.js']);
    expect(measured.tests.find(({ title }) => title === 'was red')?.atBase).toBe('failed');
  });

  it('blocks on a new red test beside an old one', async () => {
    const measured = await measureChange(
      { ...PROJECT, 'red.test.js': testFile(RED) },
      { 'red.test.js': testFile(RED, "test('is new', () => { assert.equal(calc.add(1, 1), 3); });") },
    );
    expect(blocking(measured)).toEqual(['test_newly_failing red.test.js::is new']);
  });

  it('reports a file that no longer loads once', async () => {
    const measured = await changeProject({ 'calc.js': 'exports.add = (' });
    expect(blocking(measured)).toEqual(['test_did_not_load calc.test.js']);
    expect(measured.unloaded).toEqual(['calc.test.js']);
  });

  it('tells a flaky test from one that another test breaks every time', async () => {
    const mark = JSON.stringify(join(scratchFolder(), 'mark'));
    const failsOnce = `test('fails once', () => { const fs = require('node:fs'); if (!fs.existsSync(${mark})) { fs.writeFileSync(${mark}, ''); assert.fail('first time'); } });`;
    const flaky = await changeProject({ 'flaky.test.js': testFile(failsOnce) });
    expect(blocking(flaky)).toEqual([]);
    expect(informing(flaky)).toEqual(['test_flaky flaky.test.js::fails once']);
    expect(flaky.checks[0]).toMatchObject({ outcome: 'passed', counts: { passed: 3, failed: 0 } });

    const left = JSON.stringify(join(scratchFolder(), 'left'));
    const needsClean = `test('needs a clean slate', () => { const fs = require('node:fs'); const dirty = fs.existsSync(${left}); fs.rmSync(${left}, { force: true }); assert.ok(!dirty); });`;
    const polluted = await measureChange(
      { ...PROJECT, 'z.test.js': testFile(needsClean) },
      { 'a.test.js': testFile(`test('litters', () => require('node:fs').writeFileSync(${left}, ''));`) },
      { checks: [check('test', 'node --test --test-concurrency=1')] },
    );
    expect(blocking(polluted)).toEqual(['test_newly_failing z.test.js::needs a clean slate']);
  });

  it('does not let a test that only tracing fails block, or hide a real failure', async () => {
    const timed = ADDS.replace('{ ', "{ assert.ok(!process[Symbol.for('neuralrelay.tracer')]); ");
    const run = await startRun({ 'calc.js': CALC, 'calc.test.js': testFile(timed) });
    const sound = await run.attempt({ 'calc.js': CALC.replace('a + b', 'b + a') });
    expect([blocking(sound), informing(sound)]).toEqual([[], ['test_flaky calc.test.js::adds']]);
    expect(sound.coverage).not.toBeNull();
    expect(blocking(await run.attempt({ 'calc.js': BROKEN_CALC }))).toEqual(['test_newly_failing calc.test.js::adds']);
  });

  it('does not call tests gone when a failure ends the check before them', async () => {
    const measured = await measureChange(
      { 'calc.js': CALC, 'a.test.js': testFile(ADDS), 'b.test.js': testFile(MULTIPLIES) },
      { 'calc.js': BROKEN_CALC },
      { checks: [check('test', 'node --test a.test.js && node --test b.test.js')] },
    );
    expect(blocking(measured)).toEqual(['test_newly_failing a.test.js::adds']);
    expect(informing(measured)).toContain('test_not_run test');
  });

  describe('under a task runner that stops at an old failure', () => {
    // Which package comes first is its own affair, and here lies outside the project.
    const startAt = async () => {
      const order = join(scratchFolder(), 'order');
      writeFileSync(order, 'a.test.js b.test.js');
      const project = {
        'calc.js': CALC,
        'a.test.js': testFile(ADDS, MULTIPLIES),
        'b.test.js': testFile(RED),
        'all.sh': `for file in $(cat ${order}); do node --test $file || exit 1; done`,
      };
      const run = await startRun(project, { checks: [check('test', 'sh all.sh')] });
      return { run, reorder: () => writeFileSync(order, 'b.test.js a.test.js') };
    };

    it('says that the rest were not run, and that only one whose text was removed is gone', async () => {
      const { run, reorder } = await startAt();
      reorder();
      const measured = await run.attempt({ 'calc.js': `${CALC}\n` });
      expect(blocking(measured)).toEqual([]);
      expect(found(measured, 'test_not_run')?.message).toContain('did not run 2 tests that ran before, in a.test.js');
      expect(blocking(await run.attempt({ 'a.test.js': testFile(ADDS) }))).toEqual(['test_gone a.test.js::multiplies']);
    });

    it('still calls gone what a changed script leaves out', async () => {
      const { run } = await startAt();
      expect(blocking(await run.attempt({ 'all.sh': 'node --test b.test.js' }))).toContain('test_gone a.test.js::adds');
    });
  });

  it('blocks where a change keeps tests from running, although an old failure hides the exit code', async () => {
    const run = await startRun(
      { 'calc.js': CALC, 'a.test.js': testFile(RED), 'b.test.js': testFile(ADDS) },
      { checks: [check('test', 'node --test a.test.js; node calc.js && node --test b.test.js')] },
    );
    const measured = await run.attempt({ 'calc.js': `${CALC}if (require.main === module) process.exit(3);\n` });
    expect(blocking(measured)).toEqual(['test_not_run test']);
  });

  it('does not blame the change for an old red test that the base never reached', async () => {
    const measured = await measureChange(
      { 'calc.js': BROKEN_CALC, 'a.test.js': testFile(ADDS), 'b.test.js': testFile(RED) },
      { 'calc.js': CALC },
      { checks: [check('test', 'node --test a.test.js && node --test b.test.js')] },
    );
    expect(blocking(measured)).toEqual([]);
    expect(informing(measured)).toContain('test_already_failing b.test.js::was red');
  });

  it('does not blame the agents for a test that the user removed', async () => {
    const run = await startRun({ ...PROJECT, 'mine.test.js': testFile(ADDS) });
    writeFiles(run.root, { 'mine.test.js': null });
    const measured = await run.attempt({ 'calc.js': `${CALC}\n` });
    expect(blocking(measured)).toEqual([]);
    expect(informing(measured)).toEqual(['test_gone mine.test.js::adds']);
  });
});

describe('a check as a whole', () => {
  const LINT = `const fs = require('node:fs');
    for (const file of fs.readdirSync('.').filter((name) => name.endsWith('.txt')))
      fs.readFileSync(file, 'utf8').split('\\n').forEach((text, line) => {
        if (text.includes('bad')) { console.log(file + ':' + (line + 1) + ':1: E1 bad word'); process.exitCode = 1; }
      });
    console.log('Done in ' + process.hrtime()[1] + 'ms');`;

  it('lets 205 old complaints move and be renamed, and names one more', async () => {
    const old = 'bad\n'.repeat(205);
    const run = await startRun({ 'lint.js': LINT, 'a.txt': old }, { checks: [check('lint', 'node lint.js')] });
    const moved = await run.attempt({ 'a.txt': null, 'b.txt': `\n${old}` });
    expect(blocking(moved)).toEqual([]);
    expect(informing(moved)).toEqual(['check_failed lint', 'not_checked tests']);
    const more = await run.attempt({ 'c.txt': 'good\nbad\n' });
    expect(found(more, 'check_failed')).toMatchObject({
      blocking: true,
      message: '`node lint.js` has 1 new problem.\nc.txt:2: E1 bad word',
    });
  });

  it('blocks on a later step that fails, unless it failed the same way at the base', async () => {
    const options = { checks: [check('test', 'node --test && node lint.js')] };
    const run = await startRun({ ...PROJECT, 'lint.js': LINT, 'a.txt': 'bad' }, options);
    expect(blocking(await run.attempt({ 'more.test.js': testFile("test('handles an error', () => {});") }))).toEqual(
      [],
    );
    expect(blocking(await run.attempt({ 'b.txt': 'bad' }))).toEqual(['check_failed test']);
  });

  describe('a linter ahead of the tests', () => {
    const linted = {
      ...PROJECT,
      'package.json': packageWith({ test: 'npm run lint && node --test', lint: 'node lint.js --noEmit' }),
      'lint.js': LINT,
    };

    it('does not hide them with an old complaint', async () => {
      const run = await startRun({ ...linted, 'a.txt': 'bad' }, { checks: null });
      expect(run.base.checks[0]).toMatchObject({ outcome: 'failed', counts: { passed: 2, failed: 0 } });
      expect(blocking(await run.attempt({ 'notes.txt': 'good' }))).toEqual([]);
      expect(blocking(await run.attempt({ 'calc.js': BROKEN_CALC }))).toEqual([
        'test_newly_failing calc.test.js::adds',
      ]);
    });

    it('blocks with a new complaint, though a test was red already', async () => {
      const run = await startRun({ ...linted, 'red.test.js': testFile(RED) }, { checks: [check('test', 'npm test')] });
      const measured = await run.attempt({ 'b.txt': 'bad' });
      expect(blocking(measured)).toEqual(['check_failed test']);
      expect(found(measured, 'check_failed')?.message).toBe('`npm test` has 1 new problem.\nb.txt:1: E1 bad word');
    });
  });

  it('does not take a linter that crashes on both sides for one that has looked', async () => {
    const crashing = { ...PROJECT, 'lint.js': "throw new TypeError('No such plugin');" };
    const run = await startRun(crashing, { checks: [check('test', 'node --test'), check('lint', 'node lint.js')] });
    const measured = await run.attempt({ 'a.txt': 'bad' });
    expect(blocking(measured)).toEqual([]);
    expect(found(measured, 'not_checked')?.message).toMatch(/may have checked nothing.*No such plugin/);
  });

  it('says what an exit code cannot tell', async () => {
    const run = await startRun({ 'run.js': 'process.exitCode = 1;' }, { checks: [check('test', 'node run.js')] });
    const red = await run.attempt({ 'notes.txt': 'x' });
    expect(blocking(red)).toEqual([]);
    expect(found(red, 'not_checked')?.message).toContain('nothing can be told');
  });

  it('blocks on a check that hangs, or can no longer start', async () => {
    const checks = [check('lint', 'node slow.js', { timeoutMs: 4000 }), check('types', 'node -v', { cwd: 'part' })];
    const run = await startRun({ 'slow.js': '', 'part/a.txt': '' }, { checks });
    const measured = await run.attempt({ 'slow.js': 'setInterval(() => {}, 100);', part: null });
    expect(blocking(measured)).toEqual(['check_failed lint', 'check_failed types']);
    expect(measured.checks.map(({ outcome }) => outcome)).toEqual(['timed_out', 'cannot_start']);
  });

  it('takes up a first test runner, and blocks when it is taken away again', async () => {
    const run = await startRun({ 'calc.js': CALC, 'package.json': packageWith({}) }, { checks: null });
    expect(informing(run.base)).toEqual(['not_checked tests']);
    const first = await run.stage({ ...PROJECT, 'package.json': packageWith({ test: 'node --test', lint: 'exit 1' }) });
    expect(first.observations).toEqual([]);
    expect(first.tests.map(({ atBase }) => atBase)).toEqual([null, null]);
    const removed = await run.attempt({ 'package.json': packageWith({}), 'calc.test.js': null });
    expect(blocking(removed)).toContain('check_changed test');
  });
});
