import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import { type BatchSituation, commonFault, nextGrants } from '../../../src/batch/planning/schedule.ts';
import { NOT_BEGUN, reconcile, type TaskRecord } from '../../../src/batch/planning/state.ts';
import { type BatchTask, isOver, spentOn } from '../../../src/batch/planning/tasks.ts';
import { batchVerdict } from '../../../src/batch/planning/verdict.ts';
import { atWork, halted, pending, spend } from './tasks.ts';

const USUAL = { jobs: 2, budgetUsd: null, endings: [], quota: null, wait: false, stopping: false };
const fault = (code: string) => ({ code, message: code });

const estimated = (task: BatchTask, usualUsd: number) => ({ ...task, estimate: { usualUsd } });

function grants(
  tasks: BatchTask[],
  { estimateUsd = 0, ...situation }: Partial<BatchSituation> & { estimateUsd?: number } = {},
) {
  const grants = nextGrants({ ...USUAL, tasks: tasks.map((task) => estimated(task, estimateUsd)), ...situation });
  return grants === null ? 'end' : grants.map(({ task, ceilingUsd }) => [task.record.key, ceilingUsd].join(' ').trim());
}

describe('who gets a job', () => {
  test('what was begun, then what is new, then what failed', () => {
    const tasks = [halted('failed', 'failed', 'crashed'), pending('new'), halted('cut', 'interrupted')];
    expect(grants(tasks, { jobs: 3 })).toEqual(['cut', 'new', 'failed']);
    expect(grants([atWork('busy'), ...tasks])).toEqual(['cut']);
  });

  test('no task that is over, waits for the user, was left out or has had its turn', () => {
    const waiting = ['blocked', 'approval_required', 'submission_required', 'budget'].map((code) =>
      halted(code, 'paused', code),
    );
    const others = [
      halted('a', 'needs_attention'),
      { ...pending('b'), chosen: false },
      { ...pending('c'), tried: true },
    ];
    expect(grants([...waiting, ...others])).toBe('end');
  });

  test('a run at work elsewhere holds no job, and is waited for unless the batch is stopping', () => {
    const elsewhere = halted('by hand', 'running');
    expect(grants([elsewhere, pending('a')], { jobs: 1 })).toEqual(['a']);
    expect(grants([elsewhere])).toEqual([]);
    expect(grants([elsewhere, pending('a')], { stopping: true })).toBe('end');
  });

  test('a spent quota starts nothing, and ends the batch unless it is to wait', () => {
    expect(grants([pending('a')], { quota: fault('quota') })).toBe('end');
    expect(grants([pending('a')], { quota: fault('quota'), wait: true })).toEqual([]);
  });
});

test.each([
  [['billing', null], 'billing'],
  [['crashed', 'crashed'], undefined],
  [['turn_limit', 'crashed', 'crashed', 'crashed'], 'crashed'],
  [['crashed', 'crashed', 'crashed', null], undefined],
  [['crashed', 'stalled', 'crashed'], undefined],
  [['turn_limit', 'turn_limit', 'turn_limit'], undefined],
])('after %j the common fault is %s', (codes, expected) => {
  expect(commonFault(codes.map((code) => (code === null ? null : fault(code))))?.code).toBe(expected);
});

describe('one budget', () => {
  const [a, b, c] = [pending('a'), pending('b'), pending('c')];

  test('is divided among the jobs, less what is spent or promised', () => {
    expect(grants([a, b, c], { budgetUsd: 10 })).toEqual(['a 5', 'b 5']);
    const earlier = { ...halted('gone', 'approved', undefined, 1), chosen: false };
    expect(grants([earlier, atWork('busy', 5), a], { budgetUsd: 10 })).toEqual(['a 4']);
  });

  test("leaves to the others what a task's own budget rules out", () => {
    expect(grants([a, { ...b, budgetUsd: 1 }, c], { budgetUsd: 9, jobs: 3 })).toEqual(['a 4', 'b 1', 'c 4']);
  });

  test('begins only as many tasks as it is likely to finish, and one at least', () => {
    expect(grants([a, b, c], { budgetUsd: 5, estimateUsd: 2, jobs: 3 })).toEqual(['a 2.5', 'b 2.5']);
    expect(grants([a, b], { budgetUsd: 1, estimateUsd: 2 })).toEqual(['a 1']);
    expect(grants([atWork('busy', 4), a], { budgetUsd: 5, estimateUsd: 2 })).toEqual([]);
    const cheap = halted('done', 'approved', undefined, 0.5);
    expect(grants([cheap, a, b], { budgetUsd: 2.5, estimateUsd: 9 })).toEqual(['a 1', 'b 1']);
  });

  test('is overshot by one request for each job at most, and no task is left undone while there is money', () => {
    const cents = fc.integer({ min: 1, max: 50 }).map((amount) => amount / 100);
    const scenario = fc.record({
      work: fc.array(fc.array(cents, { minLength: 1, maxLength: 8 }), { minLength: 1, maxLength: 12 }),
      jobs: fc.integer({ min: 1, max: 8 }),
      budgetUsd: cents.map((usd) => usd * 20),
      estimateUsd: fc.constantFrom(0, 0.1, 5),
      turns: fc.infiniteStream(fc.nat()),
    });
    const property = fc.property(scenario, ({ work, turns, estimateUsd, ...terms }) => {
      const tasks = work.map((_, at) => estimated(pending(String(at)), estimateUsd));
      const left = new Map(tasks.map((task, at) => [task, [...(work[at] ?? [])]]));
      for (
        let grants = nextGrants({ ...USUAL, ...terms, tasks });
        grants !== null;
        grants = nextGrants({ ...USUAL, ...terms, tasks })
      ) {
        for (const { task, ceilingUsd } of grants) task.job = { ceilingUsd };
        const busy = tasks.filter(({ job }) => job);
        expect(busy.length).toBeLessThanOrEqual(terms.jobs);
        const task = busy[turns.next().value % busy.length] as BatchTask;
        spend(task, left.get(task)?.shift() ?? 0, left.get(task)?.length === 0);
      }
      const spent = tasks.reduce((sum, task) => sum + spentOn(task), 0);
      expect(spent).toBeLessThanOrEqual(terms.budgetUsd + terms.jobs * Math.max(...work.flat()));
      expect(tasks.every(isOver) || spent > terms.budgetUsd - 0.001).toBe(true);
      expect(batchVerdict({ tasks, budgetUsd: terms.budgetUsd }).reason?.code).toBe(
        tasks.every(isOver) ? undefined : 'budget',
      );
    });
    fc.assert(property, { seed: 8, numRuns: 150 });
  });
});

test.each([
  [[halted('a', 'approved'), halted('b', 'passed')], 'passed'],
  [[halted('a', 'approved'), halted('b', 'needs_attention')], 'needs_attention'],
  [[halted('a', 'needs_attention'), halted('b', 'paused', 'blocked')], 'paused'],
  [[halted('a', 'paused', 'blocked'), halted('b', 'failed', 'crashed')], 'failed'],
  [[halted('a', 'paused', 'quota'), halted('b', 'failed', 'crashed')], 'paused'],
])('verdict %#', (tasks, status) => {
  expect(batchVerdict({ tasks, budgetUsd: null }).status).toBe(status);
});

test('an entry keeps its run while its task is the same, and a twin cannot take it', () => {
  const entry = (digest: string, variant = '') => ({ key: digest + variant, digest, variant, title: digest });
  const record = (run: string | null, digest: string, variant = ''): TaskRecord => ({
    ...NOT_BEGUN,
    ...entry(digest, variant),
    run,
    listed: true,
  });
  const known = [record('1', 'a'), record('2', 'a', 'quick'), record('3', 'b'), record('4', 'c'), record(null, 'd')];
  const records = reconcile(known, [entry('new'), entry('b', 'named'), entry('a', 'tdd'), entry('a')]);
  expect(records.map(({ key, run, listed }) => [key, run, listed])).toEqual([
    ['new', null, true],
    ['bnamed', '3', true],
    ['atdd', '2', true],
    ['a', '1', true],
    ['c', '4', false],
  ]);
});
