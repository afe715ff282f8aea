import { describe, expect, it } from 'vitest';
import { type CheckRun, failuresIn } from '../../../src/evidence/checks/check-run.ts';
import { settleFailures } from '../../../src/evidence/runs/reruns.ts';
import type { TestStatus } from '../../../src/protocol/evidence.ts';
import { check } from '../measurer/project.ts';

/** One test in each file. */
function run(statuses: Record<string, TestStatus>, more: Partial<CheckRun> = {}): CheckRun {
  const tests = Object.entries(statuses).map(([file, status]) => ({ file, name: 't', title: 't', status }));
  const outcome = tests.some(({ status }) => status === 'failed') ? 'failed' : 'passed';
  const rest = { exitCode: 0, durationMs: 1, unloaded: [], diagnostics: [], flaky: [], whole: true, coverage: null };
  return { check: check('test', 'x'), outcome, tests, ...rest, ...more };
}

async function settle(first: CheckRun, ...later: CheckRun[]) {
  const asked: (string[] | undefined)[] = [];
  const settled = await settleFailures(
    first,
    failuresIn(first),
    async (_, files) => later[asked.push(files) - 1] as CheckRun,
  );
  return { asked, outcome: settled.outcome, flaky: settled.flaky.map(({ file }) => file) };
}

describe('a new failure', () => {
  const first = run({ a: 'failed', b: 'passed' });
  const alone = run({ a: 'passed' }, { whole: false });

  it('that fails alone too costs one rerun of its file', async () => {
    expect(await settle(first, run({ a: 'failed' }, { whole: false }))).toEqual({
      asked: [['a']],
      outcome: 'failed',
      flaky: [],
    });
  });

  it('that passes only alone is not flaky', async () => {
    expect(await settle(first, alone, first)).toEqual({ asked: [['a'], undefined], outcome: 'failed', flaky: [] });
  });

  it('is flaky, as is another test that fails only in the rerun', async () => {
    expect(await settle(first, alone, run({ a: 'passed', b: 'failed' }))).toMatchObject({
      outcome: 'passed',
      flaky: ['a', 'b'],
    });
  });

  it('does not hide a later step that fails once the tests pass', async () => {
    const second = run({ a: 'passed', b: 'passed' }, { outcome: 'failed' });
    expect(await settle(first, second)).toEqual({ asked: [['a']], outcome: 'failed', flaky: ['a'] });
  });

  it('is flaky although it made the runner stop early', async () => {
    const stopped = run({ a: 'failed' }, { incomplete: 'It stopped at the first failure.' });
    expect(await settle(stopped, run({ a: 'passed', b: 'passed' }))).toMatchObject({ outcome: 'passed', flaky: ['a'] });
  });
});
