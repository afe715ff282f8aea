import { describe, expect, it } from 'vitest';
import { folderWith } from '../../support/project.ts';
import { lacks, toolSet } from '../../support/tools.ts';
import { linesByTest, messageOf, namesAtTop, run, SIGN, statuses, watching } from '../checks/running.ts';
import { projectOn } from './versions.ts';

const HEAD = `import { after, before, describe, it, test } from 'node:test'; import assert from 'node:assert';\n`;

for (const node of ['node', 'node22', 'node24']) {
  describe.skipIf(lacks(node))(`node:test under ${node}`, () => {
    it('lists what the summary counts, and leaves the reporter alone', async () => {
      const root = folderWith({
        'a.test.mjs': `${HEAD}
          describe('cart', () => {
            it('adds', () => {});
            it('adds', () => assert.equal(1, 2, 'one is not two'));
            describe('empty', () => { it.skip('later'); it.todo('some day', () => assert.fail()); });
          });
          test('parent', async (t) => { await t.test('child', () => {}); });
          test('in ' + import.meta.dirname, () => {});`,
        'script.test.mjs': '',
      });
      const result = await run(root, `${node} --test --test-reporter=tap`);
      expect(statuses(result)).toEqual({
        'a.test.mjs::cart > adds': 'passed',
        'a.test.mjs::cart > adds (2)': 'failed',
        'a.test.mjs::cart > empty > later': 'skipped',
        'a.test.mjs::cart > empty > some day': 'skipped',
        'a.test.mjs::parent': 'passed',
        'a.test.mjs::parent > child': 'passed',
        'a.test.mjs::in .': 'passed',
        'script.test.mjs::script.test.mjs': 'passed',
      });
      expect(result.output).toMatch(/# tests 8\n# suites 2\n# pass 5\n# fail 1/);
      expect(result.tests?.[1]?.message).toContain('one is not two');
      expect(result).toMatchObject({ outcome: 'failed', exitCode: 1, whole: true });
      expect(result.incomplete).toBeUndefined();
    });

    it('tells files that do not load from hooks that fail', async () => {
      const root = folderWith({
        'hook.test.mjs': `${HEAD} describe('db', () => { after(() => { throw new Error('leak'); }); it('reads', () => {}); });`,
        'import.test.mjs': `${HEAD} import './gone.mjs'; test('x', () => {});`,
        'syntax.test.cjs': 'const = ;',
      });
      const result = await run(root, `${node} --test`);
      expect(statuses(result)).toEqual({ 'hook.test.mjs::db > reads': 'passed', 'hook.test.mjs::db': 'failed' });
      expect(messageOf(result, 'db')).toBe('leak');
      expect(result.unloaded).toEqual([
        { file: 'import.test.mjs', message: expect.stringContaining("Cannot find module 'gone.mjs'") },
        { file: 'syntax.test.cjs', message: expect.stringContaining('SyntaxError') },
      ]);
    });

    it('does not pass a file that exits in a test', async () => {
      const root = folderWith({
        'a.test.mjs': `${HEAD} test('leaves', () => process.exit(0)); test('red', () => assert.fail());`,
      });
      const result = await run(root, `${node} --test`);
      expect(result).toMatchObject({
        outcome: 'failed',
        exitCode: 0,
        incomplete: expect.stringMatching(/^a.test.mjs/),
      });
    });

    it('never calls a test passed that a filter or `only` left out', async () => {
      const root = folderWith({
        'a.test.mjs': `${HEAD} test('out', () => assert.fail()); test('kept', { only: true }, () => {});`,
      });
      for (const flag of ['--test-only', '--test-name-pattern=kept']) {
        const result = await run(root, `${node} --test ${flag}`);
        expect(result.tests?.filter(({ status }) => status !== 'skipped').map(({ name }) => name)).toEqual(['kept']);
        expect(result.outcome).toBe('passed');
      }
    });

    it('does not count a runner that a test starts', async () => {
      const root = folderWith({
        'inner.mjs': `${HEAD} test('inner', () => assert.fail());`,
        'a.test.mjs': `${HEAD} import { fork, spawnSync } from 'node:child_process'; import { once } from 'node:events';
          test('outer', async () => {
            assert.doesNotMatch(JSON.stringify([process.env, process.execArgv]), /neuralrelay-observers/);
            spawnSync('node --test inner.mjs', { shell: true });
            await once(fork('inner.mjs', { stdio: 'ignore' }), 'exit');
          });`,
      });
      expect(statuses(await run(root, `${node} --test`))).toEqual({ 'a.test.mjs::outer': 'passed' });
    });

    it('runs some files, and measures their lines', async () => {
      const root = folderWith({
        'sign.mjs': `export ${SIGN}`,
        'a.test.mjs': `${HEAD} import { sign } from './sign.mjs'; test('plus', () => assert.ok(sign(1)));`,
        'b.test.mjs': `${HEAD} test('red', () => assert.fail());`,
      });
      const result = await run(root, `${node} --test`, {
        files: ['a.test.mjs'],
        watch: await watching(root, 'sign.mjs'),
      });
      expect(statuses(result)).toEqual({ 'a.test.mjs::plus': 'passed' });
      expect(result).toMatchObject({ outcome: 'passed', whole: false });
      expect(linesByTest(result)).toEqual({ plus: [2, 6] });
      expect(namesAtTop(root)).toEqual(['a.test.mjs', 'b.test.mjs', 'sign.mjs']);
    });

    it('sees a file that is run directly, or through run()', async () => {
      const root = folderWith({
        'a.mjs': `${HEAD} describe('s', () => it('t', () => {}));`,
        'main.mjs': `import { run } from 'node:test'; run({ files: ['a.mjs'] }).resume();`,
      });
      for (const command of [`${node} a.mjs`, `${node} main.mjs`, `${node} --test --test-force-exit a.mjs`]) {
        const result = await run(root, command);
        expect([result.outcome, statuses(result)]).toEqual(['passed', { 'a.mjs::s > t': 'passed' }]);
      }
    });

    it('knows a project with no tests', async () => {
      expect(await run(folderWith({}), `${node} --test`)).toMatchObject({ outcome: 'no_tests', tests: [] });
    });
  });
}

describe.skipIf(toolSet('runners-newest').isLacking)('what the newest node:test adds', () => {
  const project = (tests: string) => projectOn(toolSet('runners-newest'), { 'a.test.mjs': HEAD + tests });

  it('does not call an expected failure passed', async () => {
    const { run } = project(`it.expectFailure('known', () => assert.fail()); it.expectFailure('fixed', () => {});`);
    expect(statuses(await run('node --test'))).toEqual({
      'a.test.mjs::known': 'skipped',
      'a.test.mjs::fixed': 'failed',
    });
  });

  it('does not take a pass from an earlier run', async () => {
    const { run } = project(`test('t', () => assert.ok(!process.env.RED));`);
    const command = 'node --test --test-rerun-failures=state.json';
    expect((await run(command)).outcome).toBe('passed');
    const again = await run(`RED=1 ${command}`);
    expect(statuses(again)).toEqual({ 'a.test.mjs::t': 'skipped' });
    expect(again).toMatchObject({ outcome: 'failed', incomplete: expect.stringContaining('--test-rerun-failures') });
  });

  it('goes by the exit code where the files share a process', async () => {
    const { run } = project(`test('kept', () => {}); test('out', () => assert.fail());`);
    const result = await run('node --test --test-isolation=none --test-skip-pattern=out');
    expect(result).toMatchObject({ outcome: 'passed', tests: null });
    const red = await run('node --test --test-isolation=none');
    expect([red.outcome, red.tests, red.incomplete]).toEqual(['failed', null, undefined]);
  });
});
