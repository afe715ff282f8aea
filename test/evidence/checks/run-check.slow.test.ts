import { existsSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it, vi } from 'vitest';
import { execute } from '../../../src/evidence/checks/execute.ts';
import { folderWith } from '../../support/project.ts';
import { checkOf, lacksNodeTools, run, statuses, tool } from './running.ts';

const test = (name: string, body = '') => `require('node:test')('${name}', () => { ${body} });`;
const scripts = (test: string, more = {}) => JSON.stringify({ scripts: { test }, ...more });
const LINGERS = `require('fs').writeFileSync('pid', String(process.pid)); setInterval(() => {}, 1000);`;

function isAlive(root: string): boolean {
  try {
    const pid = Number(readFileSync(join(root, 'pid'), 'utf8'));
    // A killed process that nobody has collected yet still answers to its id.
    if (existsSync('/proc')) return !readFileSync(`/proc/${pid}/stat`, 'utf8').includes(') Z ');
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}

describe('a command that is not itemised', () => {
  it('goes by its exit code, in its folder, with CI set and no input', async () => {
    const root = folderWith({ 'web/here': '' });
    const result = await run(root, checkOf('cat; ls; printf "\\033[31m$CI$VITEST"; exit 3', { cwd: 'web' }));
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 3, tests: null, output: 'here\ntrue' });
    expect((await run(root, 'true')).outcome).toBe('passed');
  });

  it('keeps the start and the end of a flood, in memory and in the log', async () => {
    const logFile = join(folderWith({}), 'logs', 'test.log');
    const flood = { run: 'echo first; yes flood | head -c 20000000; echo last', folder: folderWith({}), logFile };
    const { output } = await execute({
      ...flood,
      env: process.env,
      timeoutMs: 150_000,
      signal: new AbortController().signal,
    });
    for (const text of [output, readFileSync(logFile, 'utf8')]) {
      expect([text.slice(0, 6), text.slice(-5), text.includes('left out]')]).toEqual(['first\n', 'last\n', true]);
    }
    expect(output.length).toBeLessThan(300_000);
    expect(statSync(logFile).size).toBeLessThan(9_000_000);
  });

  it('is stopped at its time limit', async () => {
    const result = await run(folderWith({}), checkOf('sleep 600', { timeoutMs: 100 }));
    expect(result).toMatchObject({ outcome: 'timed_out', detail: expect.stringContaining('time limit') });
  });

  it('is killed with its children when aborted', async () => {
    const root = folderWith({ 'child.js': LINGERS });
    const control = new AbortController();
    const running = run(root, 'node child.js & wait', { signal: control.signal });
    await vi.waitUntil(() => isAlive(root), 60_000);
    control.abort(new Error('stopped'));
    await expect(running).rejects.toThrow('stopped');
    expect(isAlive(root)).toBe(false);
  });
});

describe('a command that cannot start', () => {
  it.each([
    ['a tool', checkOf('no-such-tool --all'), {}],
    ['a folder', checkOf('true', { cwd: 'gone' }), {}],
    ['a folder to change to', checkOf('cd gone && true'), {}],
    ['a shell script', checkOf('sh scripts/test.sh'), {}],
    ['a Node script', checkOf('node scripts/test.js'), {}],
    ['a package', checkOf('npm test'), {}],
    ['a package script', checkOf('npm run unit'), { 'package.json': '{}' }],
    ['the tool of a package script', checkOf('npm test'), { 'package.json': scripts('no-such-tool') }],
  ])('lacks %s', async (_what, check, files) => {
    const result = await run(folderWith(files), check);
    expect(result).toMatchObject({ outcome: 'cannot_start', detail: expect.any(String), tests: null });
  });

  it('is not one whose test lacks something', async () => {
    const root = folderWith({
      'spawns.js': `require('child_process').execSync('no-such-tool', { stdio: 'inherit' });`,
      'imports.js': `require('./gone');`,
    });
    expect((await run(root, 'node spawns.js')).outcome).toBe('failed');
    expect((await run(root, 'node imports.js')).outcome).toBe('failed');
  });

  it("is not npm's placeholder", async () => {
    const root = folderWith({ 'package.json': scripts('echo "Error: no test specified" && exit 1') });
    expect((await run(root, 'npm test')).outcome).toBe('no_tests');
  });
});

describe('wrappers', () => {
  const files = { 'green.js': test('green'), 'red.js': test('red', 'throw 1') };

  it('adds up the steps of a script', async () => {
    const root = folderWith({ ...files, 'test.sh': 'set -e\nnode --test green.js\nnode --test red.js\n' });
    const result = await run(root, 'sh test.sh');
    expect(statuses(result)).toEqual({ 'green.js::green': 'passed', 'red.js::red': 'failed' });
    expect(result.incomplete).toBeUndefined();
  });

  it('says which step a failure kept from running', async () => {
    const root = folderWith({ ...files, 'package.json': scripts('node --test red.js && node --test green.js') });
    expect((await run(root, 'npm test')).incomplete).toContain('node --test green.js');
  });

  it('does not pass a red test whose exit code was swallowed', async () => {
    expect(await run(folderWith(files), 'node --test red.js || true')).toMatchObject({
      outcome: 'failed',
      exitCode: 0,
    });
  });

  it('gives the same results in a copy', async () => {
    const named = { 'a.test.js': `require('node:test')(__filename, () => { throw new Error(__dirname); });` };
    const [first, second] = [await run(folderWith(named), 'node --test'), await run(folderWith(named), 'node --test')];
    expect(first.tests).toEqual([expect.objectContaining({ name: 'a.test.js', message: '.' })]);
    expect(second.tests).toEqual(first.tests);
  });

  const monorepo = (body: string) => {
    const member = (name: string) => scripts('NODE_OPTIONS=--no-warnings node --test', { name, version: '1.0.0' });
    return folderWith({
      'package.json': JSON.stringify({ private: true, workspaces: ['packages/*'] }),
      'pnpm-workspace.yaml': 'packages: [packages/*]',
      'packages/a/package.json': member('a'),
      'packages/a/x.test.js': test('t', body),
      'packages/b/package.json': member('b'),
      'packages/b/x.test.js': test('t'),
    });
  };
  const stopsEarly = [`${tool('pnpm')} -r --workspace-concurrency=1 test`, `${tool('yarn')} workspaces run test`];

  it.skipIf(lacksNodeTools).each(['npm test --workspaces', ...stopsEarly])(
    'sees every package: %#',
    async (command) => {
      const result = await run(monorepo(''), command);
      expect(statuses(result)).toEqual({ 'packages/a/x.test.js::t': 'passed', 'packages/b/x.test.js::t': 'passed' });
    },
  );

  it.skipIf(lacksNodeTools).each(stopsEarly)('goes on after a red package: %#', async (command) => {
    const result = await run(monorepo('throw 1'), command);
    expect(statuses(result)).toEqual({ 'packages/a/x.test.js::t': 'failed', 'packages/b/x.test.js::t': 'passed' });
    expect([result.exitCode, result.incomplete]).toEqual([1, undefined]);
  });
});
