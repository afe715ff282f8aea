import { describe, expect, test } from 'vitest';
import { inspectBatch, type JudgedBatch } from '../../src/batch/batch.ts';
import { reasonOf, statusOf } from '../../src/batch/planning/tasks.ts';
import { summaryDocument, summaryJson } from '../../src/batch/views/summary.ts';
import { resumeRun } from '../../src/engine/resume.ts';
import { undoRun } from '../../src/engine/undo.ts';
import { targetForRun } from '../../src/github/target.ts';
import type { Reply } from '../../src/protocol/conversation.ts';
import { terminalText } from '../../src/views/layout/terminal.ts';
import { openGitHub } from '../github/stand-in.ts';
import { SOURCE, UNIT_TEST } from '../support/calculator.ts';
import { branchesOf } from '../support/github.ts';
import { type Files, git, writeFiles } from '../support/project.ts';
import { NO_CHECKS, NODE_TEST } from '../support/runs.ts';
import { lacks } from '../support/tools.ts';
import { PLAIN } from '../views/runs.ts';
import { crew, REQUEST_USD } from './crew.ts';

const QUESTION: Reply = { kind: 'submission', submission: { blocked: { reason: 'Unclear', questions: ['Which?'] } } };
const FAULT: Reply = { kind: 'fault', fault: { kind: 'model_not_found', message: 'No such model' } };
const DIAMOND = { d: 'b, c', b: 'a', c: 'a', a: '' };

function listOf(order: Record<string, string>): string {
  return Object.entries(order)
    .map(([key, after]) => `- { name: ${key}, task: ${key}, after: [${after}] }\n`)
    .join('');
}

/** Each task writes KEY.md, anew at each turn. `first` has the first replies of those that do not simply work. */
function steps(
  order: Record<string, string>,
  { first = {} as Record<string, Reply>, more = (_: string): Files => ({}), config = NO_CHECKS } = {},
) {
  let turns = 0;
  const work = (key: string) => ({ ...SOURCE, ...UNIT_TEST, [`${key}.md`]: `${++turns}\n`, ...more(key) });
  const made = crew(listOf(order), (key, turn) => (turn === 0 ? first[key] : undefined), config, work);
  const resume = (batch: JudgedBatch, key: string, input: object) =>
    resumeRun({ store: made.store, id: runOf(batch, key).id, input }, made.engineFor(key));
  const filesOf = (batch: JudgedBatch, key: string) =>
    git(made.root, 'ls-tree', '--name-only', branchOf(batch, key)).match(/\w+(?=\.md)/g);
  return { ...made, resume, filesOf, look: () => inspectBatch(made.request()) };
}

const taskOf = ({ tasks }: JudgedBatch, key: string) => tasks.find(({ record }) => record.key === key)!;
const runOf = (batch: JudgedBatch, key: string) => taskOf(batch, key).run!;
const branchOf = (batch: JudgedBatch, key: string) => runOf(batch, key).worktree!.branch;
const standing = ({ tasks }: JudgedBatch) =>
  Object.fromEntries(tasks.filter(({ chosen }) => chosen).map((task) => [task.record.key, statusOf(task)]));
const shown = (batch: JudgedBatch) => terminalText(summaryDocument(batch, 'tasks.yml'), { ...PLAIN, width: 200 });

test('each step starts from the work of those before it, whatever the order of the file', async () => {
  const { run, filesOf, asked, root } = steps(DIAMOND);
  const batch = await run({ jobs: 4 });
  expect(batch.status).toBe('passed');
  expect([asked[0], asked[3]]).toEqual(['a', 'd']);
  expect(['b', 'c', 'd'].map((key) => filesOf(batch, key)?.join(''))).toEqual(['ab', 'ac', 'abcd']);
  const told = runOf(batch, 'd').worktree?.from.after;
  expect(told?.map(({ key }) => key)).toEqual(['a', 'b', 'c']);
  expect(told?.[1]?.summary).toBe('Update b.md. Changed: b.md.');
  expect(git(root, 'status', '--porcelain')).toBe('');
});

test('a step that fails or asks holds back only those that need it, which go on later', async () => {
  const order = { a: '', b: 'a', c: 'b', q: '', r: 'q', free: '' };
  const { run, resume, asked, filesOf } = steps(order, { first: { a: FAULT, q: QUESTION } });
  const held = await run();
  expect(standing(held)).toEqual({
    a: 'failed',
    b: 'pending',
    c: 'pending',
    q: 'paused',
    r: 'pending',
    free: 'passed',
  });
  expect(shown(held)).toMatch(/c: c\s+waits for b/);
  expect(summaryJson(held, 'tasks.yml').tasks).toContainEqual(
    expect.objectContaining({ key: 'r', after: ['q'], waits_for: ['q'], id: null }),
  );

  await resume(held, 'q', { answer: 'That one' });
  const done = await run();
  expect(done.status).toBe('passed');
  expect(filesOf(done, 'c')).toEqual(['a', 'b', 'c']);
  expect(asked.toSorted()).toEqual(['a', 'a', 'b', 'c', 'free', 'q', 'q', 'r']);
});

test('a step that needs attention is built on once the user has merged it', async () => {
  const more = (key: string): Files => ({ 'src/add.js': `exports.add = (a, b) => a ${key === 'a' ? '-' : '+'} b;\n` });
  const { run, root, asked } = steps({ a: '', b: 'a' }, { more, config: NODE_TEST });
  const held = await run();
  expect([held.status, standing(held)]).toEqual(['needs_attention', { a: 'needs_attention', b: 'pending' }]);
  expect(shown(held)).toContain('a needs attention. Rework it, or merge its branch');
  expect(asked).not.toContain('b');
  git(root, 'merge', branchOf(held, 'a'));
  expect(standing(await run()).b).toBe('passed');
});

test('--only starts no step before its time, and a budget holds across steps', async () => {
  const { run, asked } = steps({ a: '', b: 'a', c: 'b' });
  const early = await run({ only: 'b' });
  expect([early.status, asked]).toEqual(['pending', []]);
  expect(shown(early)).toContain('a has yet to finish, and --only leaves it out.');
  const poor = await run({ budgetUsd: 2 * REQUEST_USD, jobs: 3 });
  expect([poor.reason?.code, asked]).toEqual(['budget', ['a', 'b']]);
  expect((await run({ only: 'c', budgetUsd: 5 })).status).toBe('passed');
});

test('a conflict spends nothing, and the commands that it names settle it', async () => {
  const more = (key: string): Files => ('bc'.includes(key) ? { 'shared.txt': `${key}\n` } : {});
  const { run, root, asked, filesOf } = steps(DIAMOND, { more });
  const held = await run();
  expect([held.status, asked.includes('d')]).toEqual(['paused', false]);
  const { code, message = '' } = reasonOf(taskOf(held, 'd')) ?? {};
  expect([code, message]).toEqual(['merge_conflict', expect.stringContaining('conflicts in shared.txt')]);

  const [toSwitch = [], toMerge = []] = [...message.matchAll(/^git (.*)/gm)].map(([, words = '']) => words.split(' '));
  git(root, ...toSwitch);
  expect(() => git(root, ...toMerge)).toThrow(/merge/);
  writeFiles(root, { 'shared.txt': 'both\n' });
  git(root, 'commit', '--all', '--message=Settle');
  git(root, 'switch', 'main');
  const done = await run();
  expect(filesOf(done, 'd')).toEqual(['a', 'b', 'c', 'd']);
  expect([done.status, git(root, 'show', `${branchOf(done, 'd')}:shared.txt`)]).toEqual(['passed', 'both\n']);
});

test('an earlier branch may be squashed, deleted and collected', async () => {
  const { run, root, filesOf } = steps({ a: '', b: 'a' });
  const branch = branchOf(await run({ only: 'a' }), 'a');
  git(root, 'merge', '--squash', branch);
  git(root, 'commit', '--message=Squashed');
  git(root, 'branch', '-D', branch);
  git(root, 'reflog', 'expire', '--expire=now', '--all');
  git(root, 'gc', '--quiet', '--prune=now');
  const done = await run();
  expect([done.status, filesOf(done, 'b')]).toEqual(['passed', ['a', 'b']]);
});

test('a step added once the earlier one is merged starts from today', async () => {
  const { run, root, filesOf } = steps({ a: '' });
  git(root, 'merge', branchOf(await run(), 'a'));
  writeFiles(root, { 'mine.md': '', 'tasks.yml': listOf({ a: '', b: 'a' }) });
  git(root, 'add', '--all');
  git(root, 'commit', '--message=Mine');
  expect(filesOf(await run(), 'b')).toEqual(['a', 'b', 'mine']);
});

test('a step that changes nothing passes on what it started from', async () => {
  const look = 'pipeline:\n  - { name: look, agent: ba-agent, handoff: note }\n';
  const first: Record<string, Reply> = {
    b: { kind: 'submission', submission: { handoff: { summary: 'The function is right as it is.', findings: [] } } },
  };
  const { run, root, filesOf } = steps({}, { first });
  const list = listOf({ a: '', b: 'a', c: 'b' }).replace('task: b', 'task: b, pipeline: look.yml');
  writeFiles(root, { 'tasks.yml': list, 'look.yml': look });
  const done = await run();
  expect([done.status, runOf(done, 'b').worktree?.commit, filesOf(done, 'c')]).toEqual(['passed', null, ['a', 'c']]);
});

describe('a step is out of date', () => {
  test('with all that follow it, from a rework of an earlier one until that is merged in', async () => {
    const { run, resume, look, root, asked } = steps({ a: '', b: 'a', c: 'b' });
    const built = await run();
    await resume(built, 'a', { rework: 'Once more' });
    writeFiles(root, { 'tasks.yml': listOf({ a: '', b: 'a', c: 'b', d: 'c' }) });
    const stale = await run();
    expect(standing(stale)).toEqual({ a: 'passed', b: 'needs_attention', c: 'needs_attention', d: 'pending' });
    expect([stale.status, asked.includes('d')]).toEqual(['needs_attention', false]);
    expect(shown(stale)).toContain('a was changed after this step was built on it');

    for (const [into, from] of ['ba', 'cb']) {
      git(root, 'switch', branchOf(built, into!));
      git(root, 'merge', '--no-edit', branchOf(built, from!));
    }
    git(root, 'switch', 'main');
    expect(standing(await look())).toEqual({ a: 'passed', b: 'passed', c: 'passed', d: 'pending' });
  });

  test('once an earlier one is undone, even if the file no longer has that', async () => {
    const { run, look, root, store } = steps({ a: '', b: 'a' });
    await undoRun(store, runOf(await run(), 'a').id, async () => true);
    writeFiles(root, { 'tasks.yml': listOf({ b: '' }) });
    const stale = await look();
    expect(stale.status).toBe('needs_attention');
    expect(shown(stale)).toContain('It still has the work of a, which was undone');
  });

  test('and is not resumed, until it is undone and so begins again', async () => {
    const { run, resume, store, asked, filesOf } = steps({ a: '', b: 'a' }, { first: { b: FAULT } });
    const failed = await run();
    await resume(failed, 'a', { rework: 'Once more' });
    expect(reasonOf(taskOf(await run(), 'b'))?.code).toBe('step_outdated');
    expect(asked).toEqual(['a', 'b', 'a']);
    await undoRun(store, runOf(failed, 'b').id, async () => true);
    const done = await run();
    expect([done.status, filesOf(done, 'b')]).toEqual(['passed', ['a', 'b']]);
  });
});

describe.skipIf(lacks('gh'))('stacked pull requests', () => {
  async function hosted(order: Record<string, string>) {
    const github = await openGitHub();
    const made = steps(order);
    const repository = github.host(made.root);
    const pullOf = (key: string) =>
      repository.pulls.find(({ title }) => title.endsWith(`${key}.md`) || title.includes(`${key}.md,`))!;
    return { ...made, github, repository, pullOf };
  }

  test.each(['at once', 'afterwards'])(
    'each goes to the branch below it, or to the trunk: asked for %s',
    async (when) => {
      const { run, pullOf } = await hosted({ ...DIAMOND, e: 'a, d' });
      if (when === 'afterwards') await run();
      const done = await run({ pr: true, jobs: 3 });
      expect(done.status).toBe('passed');
      const [a, d] = [branchOf(done, 'a'), branchOf(done, 'd')];
      expect(['a', 'b', 'c', 'd', 'e'].map((key) => pullOf(key).base)).toEqual(['main', a, a, 'main', d]);
      expect(pullOf('a').body).not.toContain('Stacked');
      expect(pullOf('b').body).toMatch(/^Stacked on #100, to be merged first. This one goes to the branch below/);
      expect(pullOf('d').body).toMatch(/^Stacked on #100, #10[12], #10[12], .* their commits are in this one too/);
    },
  );

  test('none goes to a branch that is merged, and one that is closed holds the step before any spend', async () => {
    const { run, pullOf, asked } = await hosted({ a: '', b: 'a' });
    await run({ pr: true, only: 'a' });
    pullOf('a').state = 'closed';
    expect(shown(await run({ pr: true }))).toContain('of the step a, which is neither in an open pull request nor on');
    expect(asked).toEqual(['a']);
    pullOf('a').merged_at = '2026-01-01T00:00:00Z';
    await run({ pr: true });
    expect(pullOf('b')).toMatchObject({ base: 'main', body: expect.stringMatching(/^Built on #100, merged already/) });
  });

  test("a commit of the user's on an earlier branch is not published unasked", async () => {
    const { run, root, repository } = await hosted({ a: '', b: 'a' });
    const branch = branchOf(await run({ pr: true, only: 'a' }), 'a');
    git(root, 'switch', branch);
    git(root, 'commit', '--allow-empty', '--message=Mine');
    git(root, 'switch', 'main');
    expect(standing(await run({ pr: true })).b).toBe('paused');
    expect(branchesOf(repository)).toHaveLength(2);
    git(root, 'push', 'origin', branch);
    expect((await run({ pr: true })).status).toBe('passed');
  });

  test('from a fork, all go to the trunk', async () => {
    const { run, root, github, repository, pullOf } = await hosted({ a: '', b: 'a' });
    github.host(root, { remote: 'mine', owner: 'me', source: repository });
    git(root, 'config', 'remote.pushDefault', 'mine');
    await run({ pr: true });
    expect(pullOf('b')).toMatchObject({ base: 'main', body: expect.stringContaining('Stacked on #100') });
  });

  test('one step alone cannot have one, and `resume --pr` finds its place', async () => {
    const { run, root, store, asked } = await hosted({ a: '', b: 'a' });
    const list = listOf({ a: '', b: 'a' });
    writeFiles(root, { 'tasks.yml': list.replace('task: b', 'task: b, pr: true') });
    await expect(run()).rejects.toThrow('tasks.yml:2: its pull request would publish the work of a');
    expect(asked).toEqual([]);
    writeFiles(root, { 'tasks.yml': list.replace('task: a', 'task: a, pr: true') });
    const done = await run();
    expect((await targetForRun(store, runOf(done, 'b'))).base).toBe(branchOf(done, 'a'));
  });
});
