import { readFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { scratchFolder } from '../../support/project.ts';
import { toolSet } from '../../support/tools.ts';
import { statuses } from '../checks/running.ts';
import { projectOn } from './versions.ts';

const newest = toolSet('runners-newest');

/** Notes each start in the file `starts`. The reporter of its own does `whenObserved` if it has company. */
function vitestProject({ tools = newest, whenObserved = '', inConfig = '', inSetUp = '', inTest = '' }) {
  const { root, run } = projectOn(tools, {
    starts: '',
    'a.test.js': `it('t', () => { ${inTest} });`,
    'set-up.mjs': `export default async () => { ${inSetUp} };`,
    'vitest.config.mjs': `import { appendFileSync } from 'node:fs';
      appendFileSync('starts', 'x');
      ${inConfig}
      const own = { async onInit({ reporters }) { if (reporters.length > 2) { ${whenObserved} } } };
      export default { test: { globals: true, globalSetup: 'set-up.mjs', reporters: ['default', own] } };`,
  });
  const logFile = join(scratchFolder(), 'check.log');
  return {
    logFile,
    run: (patienceMs = 2000) => run('vitest run', { logFile, patienceMs }),
    starts: () => readFileSync(join(root, 'starts'), 'utf8').length,
  };
}

const sleep = (ms: number) => `await new Promise((resolve) => setTimeout(resolve, ${ms}));`;

describe.skipIf(newest.isLacking)('a runner that, only when observed,', () => {
  it('spins goes by its exit code, says why, and is not waited for again', async () => {
    const { run, starts, logFile } = vitestProject({ whenObserved: 'for (;;);' });
    const fallen = { outcome: 'passed', tests: null, detail: expect.stringContaining('hung') };
    expect(await run()).toMatchObject(fallen);
    expect(readFileSync(logFile, 'utf8')).toContain('1 passed');
    const before = starts();
    expect(await run()).toMatchObject(fallen);
    expect(starts()).toBe(before + 1);
  });

  it('waits for ever still fails on a red test', async () => {
    const { run } = vitestProject({ whenObserved: sleep(1e9), inTest: 'throw 1' });
    const result = await run();
    expect(result).toMatchObject({
      outcome: 'failed',
      exitCode: 1,
      tests: null,
      detail: expect.stringContaining('hung'),
    });
    expect(result.incomplete).toBeUndefined();
  });

  it('dies goes by its exit code, and says why', async () => {
    const result = await vitestProject({ whenObserved: 'process.exit(7);' }).run(60_000);
    expect(result).toMatchObject({ outcome: 'passed', tests: null, detail: expect.stringContaining('failed while') });
  });
});

describe.skipIf(newest.isLacking)('a runner that is only slow', () => {
  it('to read its config keeps its results, and is doubted once', async () => {
    const { run, starts } = vitestProject({ inConfig: sleep(4000) });
    expect(statuses(await run(1000))).toEqual({ 'a.test.js::t': 'passed' });
    const before = starts();
    expect(statuses(await run(1000))).toEqual({ 'a.test.js::t': 'passed' });
    expect(starts()).toBe(before + 1);
  });

  it.each(['runners-oldest', 'runners-newest'] as const)(
    'in its global set-up owes no sign of life: %s',
    async (set) => {
      const inSetUp = `const { execSync } = await import('node:child_process');
      execSync('! ls ${tmpdir()}/neuralrelay-observers-*/starting/' + process.pid);`;
      const result = await vitestProject({ tools: toolSet(set), inSetUp }).run(60_000);
      expect(statuses(result)).toEqual({ 'a.test.js::t': 'passed' });
    },
  );
});
