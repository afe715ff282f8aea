import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import {
  lacksNodeTools,
  linesByTest,
  linesNotRun,
  messageOf,
  namesAtTop,
  packageWith,
  run,
  runScript,
  SIGN,
  statuses,
  watching,
} from '../checks/running.ts';

const RUNNERS = [
  {
    runner: 'vitest',
    script: 'vitest --globals --allowOnly',
    bail: '--bail=1 --no-file-parallelism',
    before: 'beforeAll',
  },
  { runner: 'jest', script: 'jest -i', bail: '--bail', before: 'beforeAll' },
  { runner: 'mocha', script: "mocha '*.test.js'", bail: '--bail', before: 'before' },
];
const GREEN = `it('green', () => {});`;
const RED = `it('red', () => { throw new Error('boom'); });`;

describe.skipIf(lacksNodeTools).each(RUNNERS)('$runner', ({ script, bail, before }) => {
  it('lists every test behind npm, and not those of a runner that a test starts', async () => {
    const root = packageWith(script, {
      'inner.mjs': `import { test } from 'node:test'; test('inner', () => {});`,
      'a.test.js': `
        describe('cart', () => { ${GREEN} ${GREEN} describe('deep', () => { ${RED} it.skip('later', () => {}); }); });
        it('starts a runner', () => { require('node:child_process').execSync('node --test inner.mjs'); });`,
    });
    const result = await run(root, 'npm test');
    expect(statuses(result)).toEqual({
      'a.test.js::cart > green': 'passed',
      'a.test.js::cart > green (2)': 'passed',
      'a.test.js::cart > deep > red': 'failed',
      'a.test.js::cart > deep > later': 'skipped',
      'a.test.js::starts a runner': 'passed',
    });
    expect(messageOf(result, 'red')).toContain('boom');
    expect(result.output).toMatch(/3 pass(ed|ing)/);
    expect(result).toMatchObject({ outcome: 'failed', exitCode: 1 });
    expect(result.incomplete).toBeUndefined();
  });

  it('names a file that does not load', async () => {
    const result = await runScript(packageWith(script, { 'a.test.js': `require('./gone'); ${GREEN}` }));
    expect(result.unloaded).toEqual([{ file: 'a.test.js', message: expect.stringContaining('./gone') }]);
    expect(result.outcome).toBe('failed');
  });

  it('counts a failing hook as a failure, and passes nothing that `only` left out', async () => {
    const root = packageWith(script, {
      'a.test.js': `describe.only('db', () => { ${before}(() => { throw new Error('no db'); }); ${GREEN} }); ${GREEN}`,
    });
    const { tests } = await runScript(root);
    expect(tests).toContainEqual(
      expect.objectContaining({ status: 'failed', message: expect.stringMatching(/no db/) }),
    );
    expect(tests?.map(({ status }) => status)).not.toContain('passed');
  });

  it('does not pass a run that a test ends', async () => {
    const root = packageWith(script, { 'a.test.js': `it('leaves', () => { process.exit(0); }); ${GREEN}` });
    expect((await runScript(root)).outcome).toBe('failed');
  });

  it('does not bail', async () => {
    const root = packageWith(`${script} ${bail}`, { 'a.test.js': RED, 'b.test.js': RED, 'c.test.js': RED });
    const { tests, incomplete } = await runScript(root);
    expect([tests?.length, incomplete]).toEqual([3, undefined]);
  });

  it('runs only the files asked for, though the script sets NODE_OPTIONS', async () => {
    const root = packageWith(`NODE_OPTIONS=--no-warnings ${script}`, { 'a.test.js': GREEN, 'b.test.js': RED });
    const result = await run(root, 'npm test', { files: ['a.test.js'] });
    expect(statuses(result)).toEqual({ 'a.test.js::green': 'passed' });
    expect(result).toMatchObject({ outcome: 'passed', whole: false });
  });

  it('knows a project with no test files', async () => {
    expect(await runScript(packageWith(script, {}))).toMatchObject({ outcome: 'no_tests', tests: [] });
  });
});

const CONFIGURED = [
  {
    script: 'vitest run --globals',
    turnOn: '--coverage',
    files: {
      'sign.js': `export ${SIGN}`,
      'a.test.js': `import { sign } from './sign.js'; let n = 0; it('plus', { retry: 1 }, () => { expect(n++).toBe(1); sign(1); });`,
      'own.mjs': `import { writeFileSync } from 'node:fs'; export default class { onTestRunEnd() { writeFileSync('own.txt', 'ran'); } }`,
      'vitest.config.mjs': `export default { test: { reporters: ['tap', './own.mjs'], coverage: { thresholds: { lines: 100 } } } };`,
    },
  },
  {
    script: 'jest',
    turnOn: '--coverage',
    files: {
      'sign.js': `exports.sign = ${SIGN}`,
      'a.test.js': `jest.retryTimes(1); let n = 0; it('plus', () => { expect(n++).toBe(1); require('./sign').sign(1); });`,
      'own.js': `module.exports = class { onRunComplete() { require('fs').writeFileSync('own.txt', 'ran'); } };`,
      'jest.config.js': `module.exports = { reporters: ['./own.js'], coverageThreshold: { global: { lines: 100 } } };`,
    },
  },
];

describe.skipIf(lacksNodeTools).each(CONFIGURED)('$script with a config', ({ script, turnOn, files }) => {
  it('keeps its reporters, and is traced with no threshold and no files', async () => {
    const root = packageWith(script, files);
    const before = namesAtTop(root);
    const result = await runScript(root, { coverage: true, watch: await watching(root, 'sign.js') });
    expect([result.outcome, statuses(result)]).toEqual(['passed', { 'a.test.js::plus': 'passed' }]);
    expect(linesByTest(result)).toEqual({ plus: [2, 6] });
    expect(readFileSync(join(root, 'own.txt'), 'utf8')).toBe('ran');
    expect(result.output).not.toMatch(/Test Files|Test Suites/);
    expect(namesAtTop(root)).toEqual([...before, 'own.txt'].sort());
  });

  it('keeps the threshold of coverage that the project asks for', async () => {
    const root = packageWith(`${script} ${turnOn}`, files);
    const result = await runScript(root, { coverage: true, watch: await watching(root, 'sign.js') });
    expect([result.outcome, statuses(result)]).toEqual(['failed', { 'a.test.js::plus': 'passed' }]);
    expect(linesNotRun(result, 'sign.js')).toEqual([3]);
    expect(namesAtTop(root)).toContain('coverage');
  });
});

it.skipIf(lacksNodeTools)('sees Mocha run in parallel', async () => {
  const root = packageWith("mocha --parallel --jobs 2 '*.test.js'", { 'a.test.js': GREEN, 'b.test.js': RED });
  expect(statuses(await runScript(root))).toEqual({ 'a.test.js::green': 'passed', 'b.test.js::red': 'failed' });
});

it.skipIf(lacksNodeTools)('lists an error that Vitest caught outside any test', async () => {
  const late = `it('t', async () => { Promise.reject(new Error('late')); await new Promise((r) => setTimeout(r, 20)); });`;
  const result = await runScript(packageWith('vitest --globals', { 'a.test.js': late }));
  expect(statuses(result)).toEqual({ 'a.test.js::t': 'passed', 'a.test.js::(unhandled error)': 'failed' });
});

describe.skipIf(lacksNodeTools)('a failure that we may have caused', () => {
  it('is tried again without our tracing', async () => {
    const root = packageWith('vitest --globals', {
      'sign.js': SIGN,
      'a.test.js': GREEN,
      'vitest.config.mjs': `export default { test: { globalSetup: './up.mjs' } };`,
      'up.mjs': `export default ({ config }) => { if (config.setupFiles.length > 0) process.on('exit', () => { process.exitCode = 1; }); };`,
    });
    const result = await runScript(root, { watch: await watching(root, 'sign.js') });
    expect([result.outcome, statuses(result)]).toEqual(['passed', { 'a.test.js::green': 'passed' }]);
    expect(result.detail).toBeUndefined();
  });
});
