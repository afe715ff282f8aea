import { readFileSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { afterEach, describe, expect, it, vi } from 'vitest';
import { describeEdit } from '../../../src/protocol/mutants.ts';
import { repositoryWith, scratchFolder } from '../../support/project.ts';
import { toolSet } from '../../support/tools.ts';
import { check, startRun } from '../measurer/project.ts';

afterEach(() => {
  vi.unstubAllEnvs();
});

const testsOf = (module: string, ...bodies: string[]) =>
  `import { expect, test } from 'vitest';\nimport * as it from './${module}.js';
${bodies.map((body, index) => `test('${module} ${index}', () => { ${body} });`).join('\n')}\n`;

const CHANGE = {
  'age.js': 'export const isAdult = (age) => {\n  return age >= 18;\n};\n',
  'age.test.js': testsOf('age', 'expect(it.isAdult(40)).toBe(true);'),
  'count.js':
    'export function count(n) {\n  let steps = 0;\n  while (steps !== n)\n    steps += 1;\n  return steps;\n}\n',
  'count.test.js': testsOf('count', 'expect(it.count(0)).toBe(0);', 'expect(it.count(2)).toBe(2);'),
};
const FATES = [
  '`age >= 18` becomes `age > 18`: survived',
  '`age >= 18` becomes `undefined`: killed',
  '`steps += 1;` is dropped: timed_out',
  '`steps` becomes `undefined`: killed',
];

async function mutate(set: ReturnType<typeof toolSet>, settings: object) {
  const log = join(scratchFolder(), 'starts');
  const root = repositoryWith({
    '.gitignore': 'node_modules\n',
    'package.json': '{ "type": "module" }',
    'vitest.config.js': `import { appendFileSync } from 'node:fs';
if (process.env.NODE_COMPILE_CACHE) appendFileSync(${JSON.stringify(log)}, '.');
export default { test: ${JSON.stringify(settings)} };\n`,
    'one.js': 'export const one = 1;\n',
    'one.test.js': testsOf('one', 'expect(it.one).toBe(1);'),
  });
  symlinkSync(join(set.folder, 'node_modules'), join(root, 'node_modules'));
  vi.stubEnv('PATH', set.path);
  const run = await startRun(root, { checks: [check('test', 'vitest run')], mutantsMs: 200_000 });
  const { mutation } = await run.attempt(CHANGE);
  const fates = mutation?.mutants.map((mutant) => `${describeEdit(mutant)}: ${mutant.status}`).toSorted();
  return { fates, starts: readFileSync(log, 'utf8').length };
}

describe('one Vitest for many mutants', () => {
  const [oldest, newest] = [toolSet('runners-oldest'), toolSet('runners-newest')];

  it.skipIf(newest.isLacking)('sees each mutant and no other, and is started again only after a loop', async () => {
    expect(await mutate(newest, {})).toEqual({ fates: FATES, starts: 2 });
  });

  it.skipIf(newest.isLacking || oldest.isLacking).each([
    ['is too old', oldest, {}],
    ['shares its workers', newest, { isolate: false }],
  ])('is started afresh where it %s', async (_, set, settings) => {
    const { fates, starts } = await mutate(set, settings);
    expect(fates).toEqual(FATES);
    expect(starts).toBeGreaterThan(FATES.length);
  });
});
