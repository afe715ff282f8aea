import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { describeEdit } from '../../../src/protocol/mutants.ts';
import { freePort } from '../../support/postgres.ts';
import { repositoryWith, scratchFolder } from '../../support/project.ts';
import { type ToolSet, toolSet } from '../../support/tools.ts';
import { check, startRun } from '../measurer/project.ts';

afterEach(() => {
  vi.unstubAllEnvs();
});

const [oldest, newest] = [toolSet('runners-oldest'), toolSet('runners-newest')];

const tools = join(import.meta.dirname, '../../tools');
const withJest = { ...newest, folder: tools, path: `${tools}/node_modules/.bin:${newest.path}` };

const LOOP = 'function count(n) {\n  let steps = 0;\n  while (steps !== n)\n    steps += 1;\n  return steps;\n}\n';
const ADULT = 'function isAdult(age) {\n  return age >= 18;\n}\n';

/** A module and its tests, as each runner takes them with no compiler. */
function part(runner: string, name: string, code: string, test: string) {
  const [exported, imported] =
    runner === 'jest'
      ? [`module.exports = { ${name} };`, `const { ${name} } = require('./${name}.js');`]
      : [`export { ${name} };`, `import { expect, test } from 'vitest';\nimport { ${name} } from './${name}.js';`];
  return { [`${name}.js`]: code + exported, [`${name}.test.js`]: `${imported}\ntest('${name}', ${test});\n` };
}

async function mutate(set: ToolSet, runner: 'jest' | 'vitest', change: object, settings = {}) {
  const log = join(scratchFolder(), 'starts');
  // Only the runs of mutants have this variable.
  const root = repositoryWith({
    '.gitignore': 'node_modules\n',
    'package.json': '{}',
    [`${runner}.config.mjs`]: `import { appendFileSync } from 'node:fs';
if (process.env.NODE_COMPILE_CACHE) appendFileSync(${JSON.stringify(log)}, '.');
export default ${JSON.stringify(settings)};\n`,
    ...part(runner, 'one', 'const one = 1;\n', '() => expect(one).toBe(1)'),
  });
  symlinkSync(join(set.folder, 'node_modules'), join(root, 'node_modules'));
  vi.stubEnv('PATH', set.path);
  const run = await startRun(root, { checks: [check('test', runner)], mutantsMs: 200_000 });
  const { mutation } = await run.attempt({ ...change });
  const fates = mutation?.mutants.map((mutant) => `${describeEdit(mutant)}: ${mutant.status}`).toSorted();
  return { fates, starts: readFileSync(log, 'utf8').length };
}

const adult = (runner: string) => part(runner, 'isAdult', ADULT, '() => expect(isAdult(40)).toBe(true)');
const OF_ADULT = ['`age >= 18` becomes `age > 18`: survived', '`age >= 18` becomes `undefined`: killed'];

describe.skipIf(oldest.isLacking || newest.isLacking)('one test runner for many mutants', () => {
  it.each([
    ['vitest', newest],
    ['jest', withJest],
  ] as const)('%s sees each mutant and no other, and ends only for a loop', async (runner, set) => {
    const change = { ...adult(runner), ...part(runner, 'count', LOOP, '() => expect(count(2)).toBe(2)') };
    expect(await mutate(set, runner, change)).toEqual({
      fates: [...OF_ADULT, '`steps += 1;` is dropped: timed_out', '`steps` becomes `undefined`: killed'],
      starts: 2,
    });
  });

  it('stays in the oldest Jest too', async () => {
    expect(await mutate(oldest, 'jest', adult('jest'))).toEqual({ fates: OF_ADULT, starts: 1 });
  });

  it.each([
    ['is too old', oldest, {}],
    ['shares its workers', newest, { test: { isolate: false } }],
  ])('starts Vitest afresh where it %s', async (_, set, settings) => {
    const { fates, starts } = await mutate(set, 'vitest', adult('vitest'), settings);
    expect(fates).toEqual(OF_ADULT);
    expect(starts).toBeGreaterThan(2);
  });

  it('starts Jest afresh after a failed test has left a server open', async () => {
    const test = `async () => {
      const server = require('node:net').createServer();
      await new Promise((resolve, reject) => server.on('error', reject).listen(${await freePort()}, '127.0.0.1', resolve));
      expect(isAdult(18, [])).toBe(true);
      server.close();
    }`;
    const code = 'function isAdult(age, seen) {\n  seen.push(age);\n  return age >= 18;\n}\n';
    const { fates } = await mutate(withJest, 'jest', part('jest', 'isAdult', code, test));
    expect(fates).toContain('`age >= 18` becomes `age > 18`: killed');
    expect(fates).toContain('`seen.push(age);` is dropped: survived');
  });
});
