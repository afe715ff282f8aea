import { chmodSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import type { Run } from '../../src/chain/run.ts';
import { inspectRun } from '../../src/chain/store.ts';
import { asItStands } from '../../src/engine/as-it-stands.ts';
import { commitRun } from '../../src/engine/commit.ts';
import { diffOf } from '../../src/engine/diff.ts';
import { outcomeText } from '../../src/views/outcome.ts';
import { PROJECT, TASK } from '../support/calculator.ts';
import { byCycle } from '../support/cast.ts';
import { contentsOf, type Files, folderWith, git, writeFiles } from '../support/project.ts';
import { type Rehearsal, rehearse } from '../support/rehearsal.ts';
import { calculator } from '../support/runs.ts';
import { launchCli, sealedEnv } from '../support/sealed.ts';
import { committed, develop, isolate, lines, read, SOLO, start, WORK } from './worktree/support.ts';

isolate();

/** Ten lines, of which these are changed. */
const notes = (changed: Record<number, string> = {}) =>
  `${Array.from({ length: 10 }, (_, at) => changed[at] ?? `line ${at}`).join('\n')}\n`;

function project(written: Files = {}, files: Files = {}, ...later: Files[]): Rehearsal {
  const cycles = [written, ...later].map((write) => develop(write));
  const play = calculator(SOLO, { implementation: byCycle(...cycles) }, { 'notes.txt': notes(), ...files });
  git(play.root, 'config', 'user.name', 'Ann');
  git(play.root, 'config', 'user.email', 'ann@example.invalid');
  return play;
}

const commit = ({ store }: Rehearsal, run: Run, request = {}) =>
  commitRun(store, run.id, { onOutput: () => {}, ...request });
const shown = async ({ store }: Rehearsal, run: Run) => outcomeText(await asItStands(run, store));
const state = (root: string) => [git(root, 'log', '--oneline'), git(root, 'diff', '--cached'), git(root, 'diff')];

function hook(root: string, name: string, script: string): void {
  writeFiles(root, { [`.git/hooks/${name}`]: `#!/bin/sh\n${script}\n` });
  chmodSync(join(root, '.git/hooks', name), 0o755);
}

describe('commit', () => {
  it("takes the run's lines alone, and leaves the user's staged and unstaged work, in the same file too", async () => {
    const play = project(
      { 'notes.txt': notes({ 0: 'staged', 5: 'run', 9: 'unstaged' }), 'old.txt': null },
      { 'old.txt': 'x' },
    );
    const { root } = play;
    writeFiles(root, { 'notes.txt': notes({ 0: 'staged' }), 'staged.txt': 'mine' });
    git(root, 'add', '--all');
    writeFiles(root, { 'notes.txt': notes({ 0: 'staged', 9: 'unstaged' }), 'loose.txt': 'mine' });
    const run = await play.start(TASK);
    expect(await shown(play, run)).toMatch(/neuralrelay commit \S+ +commit it: "Add double\(n\)"/);

    const before = state(root);
    expect((await commit(play, run, { dryRun: true })).commit).toBeNull();
    expect(state(root)).toEqual(before);

    const { left } = await commit(play, run);
    expect(git(root, 'log', '-1', '--format=%an: %s')).toBe('Ann: Add double(n)\n');
    expect(committed(root, 'HEAD')).toEqual(['notes.txt', 'old.txt', ...WORK]);
    expect(git(root, 'show', 'HEAD:notes.txt')).toBe(notes({ 5: 'run' }));
    expect(git(root, 'show', ':notes.txt')).toBe(notes({ 0: 'staged', 5: 'run' }));
    expect(read(root, 'notes.txt')).toBe(notes({ 0: 'staged', 5: 'run', 9: 'unstaged' }));
    expect(lines(root, 'status', '--short')).toEqual(['MM notes.txt', 'A  staged.txt', '?? loose.txt']);
    expect(left.toSorted()).toEqual(['loose.txt', 'notes.txt', 'staged.txt']);

    expect(await shown(play, run)).toMatch(/Committed to main as \w{7}\.\n\nNext\n.*--diff.*$/);
    await expect(commit(play, run)).rejects.toThrow('already committed');
  });

  it("runs the user's hooks and signing, and changes nothing where they refuse", async () => {
    const play = project();
    const { root } = play;
    await play.start(TASK);
    const before = state(root);
    hook(root, 'pre-commit', 'git diff --cached --name-only > .git/seen');
    hook(root, 'commit-msg', 'grep -q ^feat: "$1" || { echo Needs a type; exit 1; }');
    const cli = (...args: string[]) => launchCli(['commit', ...args], { cwd: root, env: sealedEnv() }).finished;
    expect(await cli()).toMatchObject({ code: 2, stderr: expect.stringMatching(/Needs a type[^]*-m TEXT/) });
    expect(read(root, '.git/seen')).toBe(`${WORK.join('\n')}\n`);

    git(root, 'config', 'commit.gpgsign', 'true');
    git(root, 'config', 'gpg.program', 'false');
    expect((await cli('-m', 'feat: double')).stderr).toContain('failed to sign');
    expect(state(root)).toEqual(before);

    git(root, 'config', 'commit.gpgsign', 'false');
    const made = JSON.parse((await cli('-m', 'feat: double', '--json')).stdout);
    expect(git(root, 'log', '-1', '--format=%H %B').trim()).toBe(`${made.commit} feat: double`);
    expect(git(root, 'status', '--short')).toBe('');
  });

  const KEY = `ghp_${'a1B2c3D4e5'.repeat(3)}Zy9Xw8`;
  it.each<[string, { before?: Files; run?: Files; after?: Files }]>([
    [
      'cannot be told from your uncommitted ones in notes.txt',
      { before: { 'notes.txt': notes({ 5: 'mine' }) }, run: { 'notes.txt': notes({ 5: 'mine, and more' }) } },
    ],
    [
      'cannot be told from your uncommitted ones in new.txt',
      { before: { 'new.txt': notes() }, run: { 'new.txt': notes({ 5: 'run' }) } },
    ],
    ['since the run, there are changes to src/double.js', { after: { 'src/double.js': 'later' } }],
    ['a secret would go in with key.js', { run: { 'key.js': `exports.key = '${KEY}';\n` } }],
    ['in the middle of a merge', { after: { '.git/MERGE_HEAD': '' } }],
  ])('refuses: %s', async (words, { before = {}, run: written, after = {} }) => {
    const play = project(written);
    writeFiles(play.root, before);
    const run = await play.start(TASK);
    writeFiles(play.root, after);
    const was = state(play.root);
    await expect(commit(play, run)).rejects.toThrow(words);
    expect(state(play.root)).toEqual(was);
  });

  it('stays after an undo, which says so', async () => {
    const play = project();
    const made = (await commit(play, await play.start(TASK))).commit;
    const { stdout } = await launchCli(['undo', '--yes'], { cwd: play.root, env: sealedEnv() }).finished;
    expect(stdout).toContain(`still in your history, and a push would send it:\n  commit ${made.slice(0, 7)}`);
    expect(git(play.root, 'rev-parse', 'HEAD').trim()).toBe(made);
  });

  it.each([[['commit']], [['resume', '--rework', 'Again']]])(
    'names an earlier run where the latest refuses %j',
    async (args) => {
      const play = project();
      const earlier = await play.start(TASK);
      await commit(play, earlier);
      git(play.root, 'revert', '--no-edit', 'HEAD');
      const latest = await play.start(TASK);
      const cli = (...words: string[]) => launchCli(words, { cwd: play.root, env: sealedEnv() }).finished;
      await cli('undo', '--yes');
      const { code, stderr } = await cli(...args);
      expect(code).toBe(2);
      expect(stderr).toMatch(new RegExp(`Run ${latest.id} was undone.*\\n.*give its id:\\n  ${earlier.id}  passed`));
    },
  );

  it('keeps to the line endings that git is set to', async () => {
    const crlf = (text: string) => text.replaceAll('\n', '\r\n');
    const play = project({ 'notes.txt': crlf(notes({ 5: 'run' })) }, { '.gitattributes': '*.txt text eol=crlf\n' });
    writeFiles(play.root, { 'notes.txt': crlf(notes()) });
    const run = await play.start(TASK);
    await commit(play, run, { message: 'Mine' });
    expect(git(play.root, 'show', 'HEAD:notes.txt')).toBe(notes({ 5: 'run' }));
    expect(await shown(play, run)).toContain('Committed to main');
  });

  it("makes a repository's first commit, and is not offered without git", async () => {
    const inFolder = () =>
      rehearse(folderWith({ ...PROJECT, 'neuralrelay.yaml': SOLO }), { implementation: () => develop() });
    const [play, bare] = [inFolder(), inFolder()];
    for (const args of [['init'], ['config', 'user.name', 'A'], ['config', 'user.email', 'a@b.invalid']])
      git(play.root, ...args);
    await commit(play, await play.start(TASK));
    expect(committed(play.root, 'HEAD')).toEqual(WORK);
    const run = await bare.start(TASK);
    expect(await shown(bare, run)).not.toContain('commit');
    await expect(commit(bare, run)).rejects.toThrow('not in a git repository');
  });

  it('gives a rework a commit of its own', async () => {
    const play = project({ 'notes.txt': notes({ 5: 'to be taken back' }) }, {}, { 'notes.txt': notes() });
    const first = await play.start(TASK);
    await commit(play, first);
    const run = await play.resume(first, { rework: 'also update the notes' });
    expect(await shown(play, run)).toContain('"Update the notes"');
    await commit(play, run);
    expect([committed(play.root, 'HEAD'), lines(play.root, 'log', '--format=%s')[0]]).toEqual([
      ['notes.txt'],
      'Update the notes',
    ]);
  });

  it('is offered without a snapshot, whatever has become of other files', async () => {
    const play = project({ 'notes.txt': null });
    const run = await play.start(TASK);
    writeFiles(play.root, { 'mine.txt': 'mine' });
    const before = contentsOf(join(play.root, '.git'));
    expect(await shown(play, run)).toContain('neuralrelay commit');
    expect(contentsOf(join(play.root, '.git'))).toEqual(before);
    writeFiles(play.root, { 'notes.txt': 'back again' });
    expect(await shown(play, run)).not.toContain('neuralrelay commit');
  });

  it('is no longer offered once the user has committed by hand, or has changed the files', async () => {
    const play = project();
    const run = await play.start(TASK);
    const original = read(play.root, 'src/double.js');
    writeFiles(play.root, { 'src/double.js': 'other' });
    expect(await shown(play, run)).not.toContain('neuralrelay commit');
    writeFiles(play.root, { 'src/double.js': original });
    git(play.root, 'add', 'src');
    git(play.root, 'commit', '-m', 'Half');
    expect(await shown(play, run)).toContain('neuralrelay commit');
    git(play.root, 'add', '--all');
    git(play.root, 'commit', '-m', 'The rest');
    const id = git(play.root, 'rev-parse', '--short=7', 'HEAD').trim();
    writeFiles(play.root, { 'src/double.js': 'other' });
    git(play.root, 'commit', '-am', 'Later');
    expect(await shown(play, run)).toContain(`Committed to main as ${id}.`);
  });
});

it.each<[string, (branch: string) => string[][]]>([
  [
    'a fast-forward',
    (branch) => [
      ['reset', '--hard', 'HEAD~'],
      ['merge', '--ff-only', branch],
    ],
  ],
  ['a merge', (branch) => [['merge', '--no-edit', branch]]],
  [
    'a squash',
    (branch) => [
      ['merge', '--squash', branch],
      ['commit', '-m', 'Other words'],
    ],
  ],
  [
    'a rebase',
    (branch) => [
      ['rebase', 'main', branch],
      ['switch', 'main'],
      ['merge', '--ff-only', branch],
    ],
  ],
])('a branch is seen to be merged after %s, also once it is deleted and its lines have changed', async (_, steps) => {
  const play = project({ 'notes.txt': notes({ 5: 'run' }) });
  const { root } = play;
  const run = await start(play);
  const { branch } = run.worktree;
  writeFiles(root, { 'notes.txt': notes({ 0: 'meanwhile' }) });
  git(root, 'commit', '-am', 'Meanwhile');
  git(root, 'switch', branch);
  expect(await shown(play, run)).toContain('merge it');
  git(root, 'switch', 'main');
  expect(await shown(play, run)).toContain('merge it');
  await expect(commit(play, run)).rejects.toThrow('commits to its own branch');

  for (const args of steps(branch)) git(root, ...args);
  expect(await shown(play, run)).toContain('Merged into main');
  writeFiles(root, { 'notes.txt': 'All new', 'src/double.js': null });
  git(root, 'commit', '-am', 'Later');
  git(root, 'branch', '-D', branch);
  git(root, 'reflog', 'expire', '--expire=now', '--all');
  git(root, 'gc', '--prune=now');
  const text = await shown(play, run);
  expect([text.includes('Merged into main'), /merge it|undo/.test(text)]).toEqual([true, false]);
});

it.each([undefined, {}])(
  "a live run shows its edits and not the user's, and writes no event (worktree: %j)",
  async (worktree) => {
    const seen: unknown[] = [];
    const play: Rehearsal = calculator(SOLO, {
      implementation: () => ({
        ...develop(),
        async work() {
          writeFiles(play.root, { 'mine.txt': 'mine' });
          const { id } = play.events[0] as { id: string };
          const journal = join(play.folder({ id } as Run), 'journal.jsonl');
          const before = readFileSync(journal, 'utf8');
          const { run } = inspectRun(play.folder({ id } as Run));
          const diff = await diffOf(await asItStands(run, play.store), play.store);
          seen.push('patches' in diff && diff.patches.map(({ path }) => path));
          seen.push((await shown(play, run)).match(/A \S+$|undo/gm), readFileSync(journal, 'utf8') === before);
        },
      }),
    });
    await play.start(TASK, { worktree });
    expect(seen).toEqual([WORK, [...WORK.map((path) => `A ${path}`), 'undo'], true]);
  },
);
