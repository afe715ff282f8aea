import { PassThrough } from 'node:stream';
import fc from 'fast-check';
import { expect, test } from 'vitest';
import type { BatchTask } from '../../../src/batch/planning/tasks.ts';
import { batchVerdict } from '../../../src/batch/planning/verdict.ts';
import { batchView, liveTable } from '../../../src/batch/views/live.ts';
import { summaryDocument, summaryJson } from '../../../src/batch/views/summary.ts';
import { widthOf } from '../../../src/views/layout/measure.ts';
import { terminalText } from '../../../src/views/layout/terminal.ts';
import { ID, PLAIN, START } from '../../views/runs.ts';
import { atWork, halted, pending } from '../planning/tasks.ts';

const FILE = 'tasks.yaml';

function batchOf(tasks: BatchTask[], budgetUsd: number | null = null) {
  return {
    file: FILE,
    flags: ['--quick'],
    commit: 'abcdef0123',
    budgetUsd,
    tasks,
    ...batchVerdict({ tasks, budgetUsd }),
  };
}

const FIFTY = Array.from({ length: 50 }, (_, at) => {
  const title = `Task ${at} ${at % 2 ? '添加一个函数'.repeat(20) : 'with \u001b[2Jwords '.repeat(at)}`;
  if (at === 3) return halted(title, 'paused', 'blocked', 1);
  return at < 30 ? halted(title, 'approved', undefined, 12.5) : at < 38 ? atWork(title) : pending(title);
});

test('the table of 50 tasks fits any terminal', () => {
  const screens = fc.record({
    width: fc.integer({ min: 30, max: 120 }),
    height: fc.integer({ min: 1, max: 60 }),
    colour: fc.boolean(),
  });
  const property = fc.property(screens, (screen) => {
    const lines = liveTable(batchOf(FIFTY, 400), { now: START, until: new Date(START) }, screen);
    expect(lines.length).toBeLessThanOrEqual(screen.height);
    expect(Math.max(...lines.map(widthOf))).toBeLessThanOrEqual(screen.width);
    expect(lines.join()).not.toContain('[2J');
  });
  fc.assert(property, { seed: 1, numRuns: 25 });
});

test('a short terminal keeps the tasks at work and those that wait for the user', () => {
  const lines = liveTable(batchOf(FIFTY, 400), { now: START }, { ...PLAIN, height: 12 });
  expect(lines.filter((line) => line.includes('requirements (1 of 4)'))).toHaveLength(8);
  expect(lines[0]).toContain('has a question');
  expect(lines.slice(-3)).toEqual([
    '  and 41 more',
    '29 approved, 8 running, 12 pending, 1 paused · ~$363.50 of $400.00',
    `A task waits for you: neuralrelay status ${ID}`,
  ]);
});

test('a pipe gets a line for each change, and none for what was already over', () => {
  const stream = new PassThrough({ encoding: 'utf8' });
  const view = batchView(stream as unknown as NodeJS.WriteStream);
  const task = atWork('a');
  const batch = batchOf([halted('old', 'approved'), task]);
  view.onProgress(batch, undefined);
  view.onProgress(batch, undefined);
  Object.assign(task, halted('a', 'failed', 'crashed', 1));
  view.onProgress(batch, undefined);
  expect(stream.read()).toBe(`a: requirements (1 of 4)\na: failed · ~$1.00 · run ${ID} · Because of crashed.\n`);
});

test('a spent budget is told once, with the command that goes on under a higher one', () => {
  const batch = batchOf([halted('a', 'paused', 'batch_budget', 2), pending('b')], 2);
  const text = terminalText(summaryDocument(batch, FILE), PLAIN);
  expect(text).toContain("The batch's budget of $2.00 is spent.");
  expect(text).toContain('neuralrelay batch tasks.yaml --quick --budget USD');
  expect(text).not.toContain('resume');
});

test('a task that could not start shows the cause and the remedy, whatever lies between', () => {
  const task = pending('a');
  task.record.error = `The set-up failed.\n${'  A line of its output\n'.repeat(15)}Correct it.`;
  const text = terminalText(summaryDocument(batchOf([task]), FILE), PLAIN);
  expect(text).toMatch(/^ +The set-up failed\.\n[^]*^ +Correct it\.$/m);
});

test('usage is hidden where a run hides it', () => {
  const task = halted('a', 'approved', undefined, 2);
  const run = task.run && {
    ...task.run,
    plan: { ...task.run.plan, settings: { ...task.run.plan.settings, tokenTracking: false } },
  };
  const batch = batchOf([{ ...task, run }]);
  expect(terminalText(summaryDocument(batch, FILE), PLAIN)).not.toContain('$');
  expect(summaryJson(batch, FILE)).toMatchObject({ usage: null, tasks: [{ usage: null }] });
});

test('a task that passed names what was found wrong, and one that needs attention its rework', () => {
  const low = {
    id: 'B1',
    kind: 'B',
    text: 'NaN is accepted',
    status: 'fail',
    severity: 'low',
    origin: 'new',
    tests: [],
  };
  const passed = halted('Parse', 'passed');
  const tasks = [{ ...passed, run: { ...passed.run, claims: [low] } }, halted('Print', 'needs_attention')];
  const text = terminalText(summaryDocument(batchOf(tasks), FILE), PLAIN);
  expect(text).toContain('Found wrong, but not blocking: NaN is accepted');
  expect(text).toContain(`resume ${ID} --rework`);
});
