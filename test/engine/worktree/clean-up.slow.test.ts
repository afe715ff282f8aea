import { existsSync, renameSync, rmSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { cleanRuns } from '../../../src/clean/clean.ts';
import { stopRun } from '../../../src/engine/stop.ts';
import { undoRun } from '../../../src/engine/undo.ts';
import { SOURCE } from '../../support/calculator.ts';
import { byCycle } from '../../support/cast.ts';
import { git, storeGit, writeFiles } from '../../support/project.ts';
import type { Rehearsal } from '../../support/rehearsal.ts';
import { calculator } from '../../support/runs.ts';
import { committed, develop, GATED, inWorktree, isolate, lines, read, SOLO, start, traces, WORK } from './support.ts';

isolate();

const project = (config: string) =>
  calculator(config, { implementation: byCycle(develop(), develop({ 'more.js': '' })) }, { '.gitignore': 'notes/\n' });
const clean = ({ store }: Rehearsal, dryRun = false) => cleanRuns(store, { before: Date.now() + 1000, dryRun });
const undo = ({ store }: Rehearsal, id: string) => undoRun(store, id, async () => true);

describe("the user's own edits in a worktree", () => {
  it('keep the folder when the run ends, and go to a ref when clean removes it', async () => {
    const rehearsal = project(GATED);
    const { root } = rehearsal;
    const paused = await start(rehearsal);
    writeFiles(paused.worktree.root, { 'src/add.js': 'mine', 'notes/todo': 'ignored', 'staged.js': 'staged' });
    git(paused.worktree.root, 'add', 'staged.js');
    writeFiles(paused.worktree.root, { 'staged.js': 'later' });
    const { id, worktree } = inWorktree(await rehearsal.resume(paused, { approve: true }));
    expect(worktree).toMatchObject({ leftOut: ['src/add.js', 'staged.js'], removed: null });
    expect(committed(root, worktree.branch)).toEqual(WORK);

    const saved = ['notes/todo', 'src/add.js', 'staged.js'];
    expect((await clean(rehearsal, true)).worktrees).toMatchObject([{ saved }]);
    expect(existsSync(worktree.path)).toBe(true);
    expect((await clean(rehearsal)).pruned).toMatchObject([{ onlyCopies: saved }]);
    await clean(rehearsal);
    git(root, 'gc', '--prune=now');
    const versions = [':notes/todo', ':src/add.js', ':staged.js', '~:staged.js'];
    const texts = versions.map((version) => storeGit(root, 'show', `refs/neuralrelay/${id}/saved${version}`));
    expect(texts).toEqual(['ignored', 'mine', 'later', 'staged']);
    expect(traces(root)).toEqual(['branch', 'chain']);
  });

  it('are back, with the unfinished work, when a run is resumed after clean', async () => {
    const rehearsal = project(GATED);
    const paused = await start(rehearsal);
    writeFiles(paused.worktree.root, { 'src/add.js': 'mine', 'notes/todo': 'ignored' });
    await clean(rehearsal);
    expect(existsSync(paused.worktree.path)).toBe(false);
    const { worktree } = inWorktree(await rehearsal.resume(paused, { approve: true }));
    expect(['src/add.js', 'notes/todo'].map((path) => read(worktree.root, path))).toEqual(['mine', 'ignored']);
    expect(committed(rehearsal.root, worktree.branch)).toEqual(WORK);
  });

  it('stay reachable as commits on no branch, and as files after the chain is deleted', async () => {
    const rehearsal = project(GATED);
    const { root } = rehearsal;
    const { id, worktree } = await start(rehearsal);
    git(worktree.root, 'switch', '--detach');
    git(worktree.root, 'commit', '--allow-empty', '--message=Mine');
    await expect(rehearsal.resume({ id } as never, { approve: true })).rejects.toThrow(/has left the run's branch/);
    rmSync(join(root, '.neuralrelay'), { recursive: true });
    await clean(rehearsal);
    expect(storeGit(root, 'log', '-1', '--format=%s', `refs/neuralrelay/${id}/head`)).toBe('Mine\n');
    expect(storeGit(root, 'show', `refs/neuralrelay/${id}/saved:src/double.js`)).toBe(SOURCE['src/double.js']);
    expect(traces(root)).toEqual([]);
  });

  it.each(['clone', 'notes/clone'])('make clean refuse where they are a repository, at %s', async (path) => {
    const rehearsal = project(GATED);
    const { worktree } = await start(rehearsal);
    git(worktree.root, 'init', path);
    expect((await clean(rehearsal)).worktrees[0]?.obstacle).toContain(path);
    expect(existsSync(join(worktree.root, path))).toBe(true);
  });
});

describe('what the user may do meanwhile', () => {
  it.each(['path', 'all around it'])('delete the folder (%s) of an unfinished run', async (what) => {
    const rehearsal = project(GATED);
    const paused = await start(rehearsal);
    rmSync(what === 'path' ? paused.worktree.path : dirname(dirname(paused.worktree.path)), { recursive: true });
    expect((await stopRun(rehearsal.store, paused.id)).status).toBe('stopped');
    const run = inWorktree(await rehearsal.resume(paused, { approve: true }));
    expect([
      committed(rehearsal.root, run.worktree.branch),
      run.findings.filter(({ code }) => code === 'tree_changed'),
    ]).toEqual([WORK, []]);
    expect(rehearsal.requests).toHaveLength(1);
  });

  it('rename the branch and move the project', async () => {
    const rehearsal = project(GATED);
    const paused = await start(rehearsal);
    git(rehearsal.root, 'branch', '--move', paused.worktree.branch, 'mine');
    const root = `${rehearsal.root}-moved`;
    renameSync(rehearsal.root, root);
    rehearsal.store.root = root;
    await rehearsal.resume(paused, { approve: true });
    expect(committed(root, paused.worktree.branch)).toEqual(WORK);
    expect(lines(root, 'rev-parse', 'mine')).toEqual([paused.worktree.firstCommit]);
  });

  it('delete the unmerged branch: clean keeps the work, and a rework brings the branch back', async () => {
    const rehearsal = project(SOLO);
    const run = await start(rehearsal);
    git(rehearsal.root, 'branch', '-D', run.worktree.branch);
    expect((await clean(rehearsal)).pruned).toMatchObject([{ onlyCopies: WORK }]);
    git(rehearsal.root, 'gc', '--prune=now');
    expect(() => git(rehearsal.root, 'cat-file', '-e', run.worktree.commit ?? '')).toThrow('Command failed');
    await rehearsal.resume(run, { rework: 'More' });
    expect(lines(rehearsal.root, 'rev-parse', `${run.worktree.branch}~`)).toEqual([run.worktree.commit]);
  });

  it('merge the branch: undo points to git, and clean leaves no ref, whatever the line endings', async () => {
    const rehearsal = calculator(SOLO, { implementation: () => develop({ 'crlf.txt': 'a\r\n' }) });
    git(rehearsal.root, 'config', 'core.autocrlf', 'input');
    const { id, worktree } = await start(rehearsal);
    git(rehearsal.root, 'merge', worktree.branch);
    git(rehearsal.root, 'branch', '-d', worktree.branch);
    await expect(undo(rehearsal, id)).rejects.toThrow(/merged into main.*git revert/);
    await clean(rehearsal);
    expect(storeGit(rehearsal.root, 'for-each-ref')).toBe('');
  });
});

describe('undo', () => {
  it.each([SOLO, GATED])('drops the branch and the folder, and keeps the work in a ref (%#)', async (config) => {
    const rehearsal = project(config);
    const { id } = await start(rehearsal);
    const { recoveryRef } = await undo(rehearsal, id);
    expect(traces(rehearsal.root)).toEqual(['chain']);
    await clean(rehearsal);
    expect(committed(join(rehearsal.root, '.git/neuralrelay/store'), recoveryRef ?? '')).toEqual(WORK);
  });

  it("refuses a branch that has the user's commits", async () => {
    const rehearsal = project(GATED);
    const { id, worktree } = await start(rehearsal);
    git(worktree.root, 'commit', '--allow-empty', '--message=Mine');
    await expect(undo(rehearsal, id)).rejects.toThrow(/has moved/);
    expect(traces(rehearsal.root)).toEqual(['folder', 'worktree', 'branch', 'chain']);
  });
});
