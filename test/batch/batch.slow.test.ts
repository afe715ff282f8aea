import { readdirSync, readFileSync, renameSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test, vi } from 'vitest';
import { inspectBatch, stopBatch } from '../../src/batch/batch.ts';
import type { Batch } from '../../src/batch/open.ts';
import { chainFolder, listChainIds } from '../../src/chain/store.ts';
import { cleanRuns } from '../../src/clean/clean.ts';
import { resumeRun } from '../../src/engine/resume.ts';
import { undoRun } from '../../src/engine/undo.ts';
import type { FaultKind, Reply } from '../../src/protocol/conversation.ts';
import { git, writeFiles } from '../support/project.ts';
import { crew, REQUEST_USD, statuses } from './crew.ts';

const fault = (kind: FaultKind, resetsAt?: string): Reply => ({
  kind: 'fault',
  fault: { kind, message: kind, resetsAt },
});
const QUESTION: Reply = { kind: 'submission', submission: { blocked: { reason: 'Unclear', questions: ['Which?'] } } };
const idOf = ({ tasks }: Batch, at: number) => tasks[at]?.record.run ?? '';
const startsOf = ({ tasks }: Batch) => tasks.map(({ run }) => run?.worktree?.from.commit);

function stateFile(root: string): string {
  const folder = join(root, '.neuralrelay', 'batches');
  return join(folder, readdirSync(folder)[0] ?? '', 'batch.json');
}

function commit(root: string): string {
  git(root, 'commit', '--allow-empty', '--message=Later');
  return git(root, 'rev-parse', 'HEAD').trim();
}

test('a failure or a question holds up no other task, and the next invocation repeats nothing', async () => {
  const replies: Record<string, Reply> = { fails: fault('model_not_found'), asks: QUESTION };
  const { run, asked, root, store, engineFor } = crew('- fails\n- asks\n- works', (task, turn) =>
    turn === 0 ? replies[task] : undefined,
  );
  const first = await run();
  expect(first).toMatchObject({ status: 'failed', reason: null });
  expect(statuses(first)).toEqual({ fails: 'failed', asks: 'paused', works: 'passed' });
  expect(git(root, 'status', '--porcelain')).toBe('');

  expect(statuses(await run())).toEqual({ fails: 'passed', asks: 'paused', works: 'passed' });
  await resumeRun({ store, id: idOf(first, 1), input: { answer: 'That one' } }, engineFor('asks'));
  expect((await run()).status).toBe('passed');
  expect(asked).toEqual(['fails', 'asks', 'works', 'fails', 'asks']);
});

test('a task has the files that it attaches, found beside the list', async () => {
  const { run, root, store } = crew('');
  writeFiles(root, { 'work/tasks.yml': '- task: one\n  attach: [ci.log, gone.log]', 'work/ci.log': 'It broke' });
  expect(() => run({ file: 'work/tasks.yml' })).toThrow(/tasks.yml:2:\d+: attach: there is no "gone.log"/);
  writeFiles(root, { 'work/tasks.yml': '- task: one\n  attach: ci.log' });
  const batch = await run({ file: 'work/tasks.yml' });
  const kept = batch.tasks[0]?.run?.attachments[0]?.file ?? '';
  expect(readFileSync(join(chainFolder(store, idOf(batch, 0)), kept), 'utf8')).toBe('It broke');
});

test('a base on which no test passes is tried once, and only a task to mend it starts', async () => {
  const list = '- first\n- second\n- third\n- { task: mend, fix_tests: true }';
  const { run, asked, startWorker } = crew(list, () => QUESTION, 'checks:\n  test: node -e "process.exit(1)"\n');
  const counted = vi.fn(startWorker);
  const batch = await run({ startWorker: counted });
  expect(statuses(batch)).toEqual({ first: 'failed', second: 'failed', third: 'failed', mend: 'paused' });
  expect(batch.reason?.message).toContain('shows no test that passes');
  expect([counted.mock.calls.length, asked]).toEqual([2, ['mend']]);
});

test('tasks run side by side, from one commit however HEAD moves, until all are over', async () => {
  let arrive = () => {};
  const together = new Promise<void>((resolve) => (arrive = resolve));
  const { run, root } = crew('- { name: a, task: one }\n- two\n- three', async (task) => {
    if (task === 'two') await together;
    if (task === 'three') arrive();
    return undefined;
  });
  const head = git(root, 'rev-parse', 'HEAD').trim();
  expect(await run({ only: 'A' })).toMatchObject({ status: 'passed' });
  const later = commit(root);
  expect(startsOf(await run({ jobs: 2 }))).toEqual([head, head, head]);
  writeFiles(root, { 'tasks.yml': '- two\n- four' });
  expect(startsOf(await run()).slice(0, 2)).toEqual([head, later]);
});

test('the file may be edited or renamed, and its runs cleaned or deleted', async () => {
  const { run, root, store, asked } = crew('- one\n- two\n- three', (task, turn) =>
    task === 'three' && turn === 0 ? QUESTION : undefined,
  );
  const first = await run({ jobs: 3 });
  await cleanRuns(store, { before: Date.now(), dryRun: false });
  for (const at of [0, 2]) rmSync(chainFolder(store, idOf(first, at)), { recursive: true });
  writeFiles(root, { 'tasks.yml': '- three\n- two, changed\n- { name: a, task: one }' });
  renameSync(join(root, 'tasks.yml'), join(root, 'moved.yml'));

  const second = await run({ file: 'moved.yml' });
  expect(statuses(second)).toEqual({ three: 'passed', 'two, changed': 'passed', 'a: one': 'passed' });
  expect(asked.slice(3)).toEqual(['three', 'two, changed']);
  expect(second.tasks.reduce((sum, { record }) => sum + record.cost_usd, 0)).toBe(5 * REQUEST_USD);
});

test('an undone task begins again only if it had not finished', async () => {
  const { run, store, asked } = crew('- one\n- two', (task, turn) =>
    task === 'two' && turn === 0 ? fault('model_not_found') : undefined,
  );
  const first = await run({ jobs: 2 });
  for (const at of [0, 1]) await undoRun(store, idOf(first, at), async () => true);
  expect(statuses(await run())).toEqual({ one: 'undone', two: 'passed' });
  expect((await run()).tasks.map(({ record }) => record.listed)).toEqual([true, true, false]);
  expect(asked).toHaveLength(3);
});

test('a run that began just before its batch was killed is found', async () => {
  const { run, root, store, startWorker, asked } = crew('- one');
  let lastWords = '';
  const startAndNote = () => {
    const worker = startWorker();
    const perform: typeof worker.perform = (...args) => {
      lastWords = readFileSync(stateFile(root), 'utf8');
      return worker.perform(...args);
    };
    return { ...worker, pid: process.pid, perform };
  };
  await run({ startWorker: startAndNote });
  expect(JSON.parse(lastWords)).toMatchObject({ format: 1, tasks: [{ run: null }] });
  writeFileSync(stateFile(root), lastWords);
  expect(idOf(await run(), 0)).toBe(listChainIds(store)[0]);
  expect(asked).toEqual(['one']);
});

describe('a fault that all would meet', () => {
  test('of the account ends the batch at once', async () => {
    const { run, asked } = crew('- one\n- two', () => fault('billing'));
    expect(await run()).toMatchObject({ status: 'failed', reason: { code: 'billing' } });
    expect(asked).toEqual(['one']);
  });

  test('of the set-up ends it after three tasks, and a commit that mends it is used', async () => {
    const { run, root, asked } = crew('- a\n- b\n- c\n- d', undefined, 'checks:\n  test: ./missing\n');
    const broken = await run();
    expect(broken.reason?.code).toBe('cannot_start');
    expect(statuses(broken)).toEqual({ a: 'failed', b: 'failed', c: 'failed', d: 'pending' });
    writeFiles(root, {
      'tasks.yml': '- a',
      'neuralrelay.yaml': 'pipeline: [{ name: implementation, agent: dev-agent }]\nchecks: none',
    });
    const mended = commit(root);
    expect(startsOf(await run())).toEqual([mended]);
    expect(asked).toEqual(['a']);
  });

  test("in any entry's pipeline is found before the first task starts", async () => {
    const { run, root, asked } = crew('- one\n- { task: two, pipeline: bad.yml }');
    writeFiles(root, { 'bad.yml': 'pipeline: [{ name: x, agent: nobody }]' });
    await expect(run()).rejects.toThrow(/tasks.yml:2: bad.yml:1.*nobody/);
    expect(asked).toEqual([]);
  });
});

test('a spent quota pauses the batch, and waiting goes on once it has reset', async () => {
  let resetsAt = '';
  const askedAt: number[] = [];
  const { run, asked } = crew('- one\n- two', (task, turn) => {
    askedAt.push(Date.now());
    if (task !== 'one' || turn > 0) return undefined;
    resetsAt = new Date(Date.now() + 1500).toISOString();
    return fault('quota', resetsAt);
  });
  expect(await run()).toMatchObject({ status: 'paused', reason: { code: 'quota', resets_at: resetsAt } });
  expect(asked).toEqual(['one']);
  expect(statuses(await run({ wait: true }))).toEqual({ one: 'passed', two: 'passed' });
  expect(askedAt[1]).toBeGreaterThanOrEqual(Date.parse(resetsAt));
});

describe('the budget', () => {
  test('holds across jobs and invocations, and what one task leaves goes to another', async () => {
    const needs: Record<string, number> = { short: 1, long: 30, last: 30 };
    const { run, asked } = crew('- short\n- long\n- last', (task, turn) =>
      turn + 1 < (needs[task] ?? 0) ? 'more' : undefined,
    );
    const first = await run({ jobs: 2, budgetUsd: 10 });
    expect(first).toMatchObject({ status: 'paused', reason: { code: 'budget' } });
    expect(asked.length * REQUEST_USD).toBeGreaterThanOrEqual(10);
    expect(asked.length * REQUEST_USD).toBeLessThanOrEqual(10 + 2 * REQUEST_USD);

    const before = asked.length;
    expect((await run({ jobs: 2 })).reason?.code).toBe('budget');
    expect(asked).toHaveLength(before);
    const last = await run({ jobs: 2, budgetUsd: 16 });
    expect(last.status).toBe('passed');
    expect(asked).toHaveLength(61);
    const recoveries = last.tasks.flatMap((task) => task.run?.stages[0]?.recoveries ?? []);
    expect(new Set(recoveries.map(({ recovery }) => recovery))).toEqual(new Set(['continue']));
  });

  test("leaves a task's own in force, until its entry raises that", async () => {
    const { run, root, asked } = crew('- { task: one, budget_usd: 0.5 }', (_, turn) => (turn < 3 ? 'more' : undefined));
    expect((await run({ budgetUsd: 100 })).tasks[0]?.run?.reason?.code).toBe('budget');
    expect(asked).toHaveLength(2);
    writeFiles(root, { 'tasks.yml': '- { task: one, budget_usd: 2 }' });
    expect((await run()).status).toBe('passed');
  });
});

test('a running batch refuses a second, shows as running, and stops when asked', async () => {
  let release = () => {};
  const held = new Promise<void>((resolve) => (release = resolve));
  const { run, request, asked, startWorker } = crew('- one\n- two', async (_, turn) =>
    turn === 0 ? held.then(() => fault('stopped')) : undefined,
  );
  const running = run({ startWorker: () => ({ ...startWorker(), stop: () => release() }) });
  await vi.waitUntil(() => asked.length > 0, 20_000);
  await expect(run()).rejects.toThrow('The batch tasks.yml is running');
  expect(statuses(await inspectBatch(request()))).toEqual({ one: 'running', two: 'pending' });
  await stopBatch(request());
  expect((await running).status).toBe('stopped');
  expect(statuses(await inspectBatch(request()))).toEqual({ one: 'stopped', two: 'pending' });
});

test.each([
  ['{"format": 2}', 'Upgrade NeuralRelay'],
  ['{"format": 1, "tas', 'is damaged'],
  ['{"format": 1, "tasks": []}', 'is damaged'],
])('the state %s is refused and kept', async (text, message) => {
  const { run, root } = crew('- one');
  await run({ signal: AbortSignal.abort() });
  writeFileSync(stateFile(root), text);
  await expect(run()).rejects.toThrow(message);
  expect(readFileSync(stateFile(root), 'utf8')).toBe(text);
});

test('with no budget, each task and the whole batch have a limit, which can be lifted', async () => {
  let isEndless = true;
  const { run, asked, root, request } = crew('- a\n- b\n- c', () => (isEndless ? 'more' : undefined));
  const paused = await run();
  expect(paused).toMatchObject({ status: 'paused', reason: { code: 'budget' }, budgetUsd: 45 });
  expect(paused.tasks.map(({ run: one }) => one?.reason?.code)).toEqual(['budget', 'batch_budget', undefined]);
  expect(asked.length * REQUEST_USD).toBe(45);
  expect((await inspectBatch(request())).reason).toEqual(paused.reason);

  isEndless = false;
  expect(statuses(await run({ budgetUsd: 'none' }))).toEqual({ a: 'paused', b: 'passed', c: 'passed' });
  writeFiles(root, { 'tasks.yml': '- { task: a, budget_usd: none }\n- b\n- c' });
  expect(await run()).toMatchObject({ status: 'passed', given: 'none', budgetUsd: null });
});
