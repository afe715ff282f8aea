import { readFileSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder, writeFiles } from '../../support/project.ts';
import { ADDS, BROKEN_CALC, blocking, CALC, check, informing, PROJECT, startRun, testFile } from './project.ts';

/** A file outside the project, as a database is: the test passes while it is there. */
function service() {
  const file = join(scratchFolder(), 'up');
  const test = `test('reaches the service', () => { assert.ok(require('node:fs').existsSync(${JSON.stringify(file)})); });`;
  return {
    files: { 'service.test.js': testFile(test) },
    start: () => writeFileSync(file, ''),
    stop: () => rmSync(file),
  };
}

describe('within a run', () => {
  it('runs nothing again for the same tree, whatever the checks wrote into it', async () => {
    const writes = "test('writes', () => require('node:fs').writeFileSync('out.js', '//' + process.hrtime.bigint()));";
    const run = await startRun({ ...PROJECT, 'writes.test.js': testFile(writes) });
    await run.attempt({});
    expect(run.doings).toEqual([]);
    const first = await run.stage({
      'calc.js': `${CALC}exports.one = 1;`,
      'one.test.js': testFile("test('one', () => assert.equal(calc.one, 1));"),
    });
    const written = readFileSync(join(run.root, 'out.js'), 'utf8');
    const second = await run.attempt({});
    expect(run.doings).toEqual([]);
    expect(second.tree).not.toBe(first.tree);
    expect(second).toEqual({ ...first, tree: second.tree });
    expect(readFileSync(join(run.root, 'out.js'), 'utf8')).toBe(written);
  });

  it('runs a check with `paths` only when one of them changes', async () => {
    const checks = [check('web', 'node -v', { paths: ['web/**'] }), check('api', 'node -v', { paths: ['api'] })];
    const run = await startRun({ 'web/a.js': '', 'api/a.js': '' }, { checks });
    expect((await run.attempt({ 'api/a.js': '1' })).checks).toHaveLength(2);
    expect(run.doings).toEqual(['api: node -v']);
  });

  it('runs the same tree again once a missing package has been installed', async () => {
    const run = await startRun({ ...PROJECT, '.gitignore': 'node_modules\n' });
    expect(blocking(await run.attempt({ 'calc.js': `require('dep');\n${CALC}` }))).toEqual([
      'test_did_not_load calc.test.js',
    ]);
    expect(blocking(await run.attempt({ 'node_modules/dep/index.js': '' }))).toEqual([]);
  });

  it('runs only the affected files of a slow suite, until the whole is asked for', async () => {
    const other = "require('node:test').test('other', () => {});";
    const run = await startRun({ ...PROJECT, 'other.test.js': other }, { slowSuiteMs: 0 });
    const part = await run.stage({ 'calc.js': BROKEN_CALC }, false);
    expect(run.doings[0]).toBe('test: node --test, on 1 affected file');
    expect(part).toMatchObject({
      whole: false,
      coverage: null,
      checks: [{ outcome: 'failed', counts: { passed: 2, failed: 1 } }],
    });
    expect(blocking(part)).toEqual(['test_newly_failing calc.test.js::adds']);

    const docs = await run.stage({ 'README.md': 'Hello' }, false);
    expect(run.doings).toEqual([]);
    expect(blocking(docs)).toEqual(blocking(part));
    const cut = await run.attempt({ 'calc.js': `${CALC}\n`, 'calc.test.js': testFile(ADDS) }, false);
    expect(blocking(cut)).toEqual(['test_gone calc.test.js::multiplies']);
    expect((await run.attempt({}, true)).whole).toBe(true);
  });
});

describe('the base, from one run to the next', () => {
  it('is reused until the command or the installed packages change', async () => {
    const { root, cacheFolder, base } = await startRun({ ...PROJECT, '.gitignore': 'node_modules\n' });
    const second = await startRun(root, { cacheFolder });
    expect(second.doings).toEqual([]);
    expect(second.base.tests).toEqual(base.tests);
    expect((await startRun(root, { cacheFolder, checks: [check('test', 'node --test .')] })).doings).toHaveLength(1);
    writeFiles(root, { 'node_modules/dep/index.js': '' });
    expect((await startRun(root, { cacheFolder })).doings).toHaveLength(1);
  });

  it('is not reused where code changed while it ran, or the check did not start', async () => {
    const edits = check('lint', `node -e "require('fs').writeFileSync('calc.js', '')"`);
    const first = await startRun(PROJECT, { checks: [edits] });
    writeFiles(first.root, PROJECT);
    expect((await startRun(first.root, { cacheFolder: first.cacheFolder, checks: [edits] })).doings).toHaveLength(1);

    const checks = [check('test', 'no-such-program-anywhere')];
    const { root, cacheFolder } = await startRun(PROJECT, { checks });
    expect((await startRun(root, { cacheFolder, checks })).doings).toHaveLength(1);
  });

  it('does not let a new failure pass for an old one', async () => {
    const { files, start } = service();
    const { root, cacheFolder, base } = await startRun({ ...PROJECT, ...files });
    expect(base.checks[0]?.outcome).toBe('failed');
    start();
    expect((await startRun(root, { cacheFolder })).base.checks[0]?.outcome).toBe('passed');
  });

  it("does not blame the change for a linter's new complaint about old code", async () => {
    const rule = join(scratchFolder(), 'rule');
    const lint = `if (require('fs').existsSync(${JSON.stringify(rule)})) { console.log('calc.js:1:1: Old style'); process.exit(1); }`;
    const checks = [check('lint', 'node lint.js')];
    const { root, cacheFolder } = await startRun({ ...PROJECT, 'lint.js': lint }, { checks });
    writeFileSync(rule, '');
    const measured = await (await startRun(root, { cacheFolder, checks })).attempt({ 'new.js': '' });
    expect(blocking(measured)).toEqual([]);
    expect(informing(measured)).toContain('check_failed lint');
  });

  it('does not let an old failure pass for a new one', async () => {
    const { files, start, stop } = service();
    start();
    const { root, cacheFolder } = await startRun({ ...PROJECT, ...files });
    stop();
    const measured = await (await startRun(root, { cacheFolder })).attempt({ 'calc.js': BROKEN_CALC });
    expect(blocking(measured)).toEqual(['test_newly_failing calc.test.js::adds']);
    expect(informing(measured)).toEqual(['test_already_failing service.test.js::reaches the service']);
  });
});
