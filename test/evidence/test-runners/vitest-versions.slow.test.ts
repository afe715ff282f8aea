import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { toolSet } from '../../support/tools.ts';
import { linesByTest, namesAtTop, SIGN, statuses, watching } from '../checks/running.ts';
import { projectOn } from './versions.ts';

const PROJECTS = `['a', 'b'].map((name) => ({ test: { name, root: name, globals: true, bail: 1 } }))`;
const OWN = `import { appendFileSync } from 'node:fs'; export default class { onInit() { appendFileSync('own.txt', 'ran'); } }`;
const config = (more: string) =>
  `export default { test: { reporters: ['tap', './own.mjs'], bail: 1, coverage: { thresholds: { lines: 100 } }, ${more} } };`;

describe.each([
  {
    set: 'runners-oldest',
    files: { 'vitest.config.mjs': config(''), 'vitest.workspace.mjs': `export default ${PROJECTS};` },
  },
  { set: 'runners-newest', files: { 'vitest.config.mjs': config(`projects: ${PROJECTS}`) } },
] as const)('Vitest of $set, with projects', ({ set, files }) => {
  const tools = toolSet(set);
  const project = () =>
    projectOn(tools, {
      ...files,
      'own.mjs': OWN,
      'a/sign.js': `export ${SIGN}`,
      'a/a.test.js': `import { sign } from './sign.js'; it('plus', () => { sign(1); });`,
      'b/b.test.js': `it('red', () => { throw 1; }); it('green', () => {});`,
    });

  it.skipIf(tools.isLacking)('keeps its reporters, does not bail, and is traced', async () => {
    const { root, run } = project();
    const before = namesAtTop(root);
    const result = await run('vitest', { watch: await watching(root, 'a/sign.js') });
    expect(statuses(result)).toEqual({
      'a/a.test.js::plus': 'passed',
      'b/b.test.js::red': 'failed',
      'b/b.test.js::green': 'passed',
    });
    expect(linesByTest(result)).toEqual({ plus: [2, 6], red: [], green: [] });
    expect(result.output).toContain('TAP version');
    expect(result.output).not.toContain('Test Files');
    expect(readFileSync(join(root, 'own.txt'), 'utf8')).toBe('ran');
    expect(namesAtTop(root)).toEqual([...before, 'own.txt'].sort());
  });

  it.skipIf(tools.isLacking)('runs only the files asked for, or none', async () => {
    const { run } = project();
    const one = await run('vitest run --coverage', { files: ['a/a.test.js'], coverage: true });
    expect([one.outcome, one.whole, statuses(one)]).toEqual(['passed', false, { 'a/a.test.js::plus': 'passed' }]);
    expect(await run('vitest run', { files: ['c/c.test.js'] })).toMatchObject({ outcome: 'no_tests', exitCode: 0 });
  });
});
