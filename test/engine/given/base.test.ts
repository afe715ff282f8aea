// Which change is meant, in the states that real checkouts are in. No check is run.

import { chmodSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, it } from 'vitest';
import { findEnds, readGiven } from '../../../src/engine/given/find.ts';
import { openRepository } from '../../../src/project/git/repository.ts';
import type { ChangeRequest } from '../../../src/protocol/given.ts';
import { changeType } from '../../../src/protocol/tree.ts';
import { type Files, folderWith, git, repositoryWith, scratchFolder, writeFiles } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';

function commit(root: string, files: Files, message = 'More'): void {
  writeFiles(root, files);
  git(root, 'add', '--all');
  git(root, 'commit', '--quiet', '--allow-empty', '--message', message);
}

function onFeature(): string {
  const root = repositoryWith({ 'a.txt': 'a\n' });
  git(root, 'switch', '--quiet', '--create', 'feature');
  commit(root, { 'feature.txt': 'f\n' });
  return root;
}

function cloneOf(from: string, ...flags: string[]): string {
  const root = scratchFolder();
  git(root, 'clone', '--quiet', ...flags, `file://${from}`, '.');
  return root;
}

async function given(root: string, request: ChangeRequest = {}) {
  const repository = await openRepository(root, { exclude: [] });
  const found = await findEnds(repository, request);
  const snapshot = await repository.baseSnapshot();
  const tree = request.commit ? await repository.asCommitted(snapshot, found.head.commit) : snapshot;
  return readGiven(repository, found, tree);
}

async function changed(root: string, request?: ChangeRequest): Promise<string[]> {
  return (await given(root, request)).changes.map((one) => `${changeType(one)} ${one.path}`);
}

describe('the base', () => {
  it('is where the branch left the default one, and the change is committed or not', async () => {
    const root = onFeature();
    git(root, 'switch', '--quiet', 'main');
    commit(root, { 'later.txt': 'l\n' });
    git(root, 'switch', '--quiet', 'feature');
    writeFiles(root, { 'a.txt': null, 'new.txt': 'n\n' });
    expect(await changed(root)).toEqual(['deleted a.txt', 'created feature.txt', 'created new.txt']);
    expect((await given(root)).compared).toMatch(/^feature \(1 commit and uncommitted work\) against main \(\w{7}\)$/);
    expect(await changed(root, { commit: 'feature' })).toEqual(['created feature.txt']);
    expect(await changed(root, { base: 'HEAD' })).toEqual(['deleted a.txt', 'created new.txt']);
  });

  it.each(['master', 'trunk'])('is found on %s, with no remote', async (name) => {
    const root = onFeature();
    git(root, 'branch', '--move', 'main', name);
    expect(await changed(root)).toEqual(['created feature.txt']);
  });

  it("is origin's where the local branch is stale, with or without origin/HEAD, and on a detached HEAD", async () => {
    const origin = repositoryWith({ 'a.txt': 'a\n' });
    const root = cloneOf(origin);
    commit(origin, { 'theirs.txt': 't\n' });
    git(root, 'fetch', '--quiet');
    git(root, 'switch', '--quiet', '--detach', 'origin/main');
    commit(root, { 'mine.txt': 'm\n' });
    expect(await changed(root)).toEqual(['created mine.txt']);
    git(root, 'remote', 'set-head', 'origin', '--delete');
    expect(await changed(root)).toEqual(['created mine.txt']);
  });

  it('is HEAD on the default branch, and what was pushed for a commit of it', async () => {
    const root = cloneOf(repositoryWith({ 'a.txt': 'a\n' }));
    commit(root, { 'unpushed.txt': 'u\n' });
    writeFiles(root, { 'a.txt': 'b\n' });
    expect(await changed(root)).toEqual(['modified a.txt']);
    expect(await changed(root, { commit: 'main' })).toEqual(['created unpushed.txt']);
  });

  it('takes in what a merge in progress brings from the default branch', async () => {
    const root = onFeature();
    git(root, 'switch', '--quiet', 'main');
    commit(root, { 'later.txt': 'l\n' });
    git(root, 'switch', '--quiet', 'feature');
    git(root, 'merge', '--quiet', '--no-commit', 'main');
    expect(await changed(root)).toEqual(['created feature.txt']);
  });

  it('is empty on a branch with no commit', async () => {
    const root = folderWith({ 'a.txt': 'a\n', 'b.txt': 'b\n' });
    git(root, 'init', '--quiet');
    git(root, 'add', 'a.txt');
    expect(await changed(root)).toEqual(['created a.txt', 'created b.txt']);
  });

  it('is the same from a subfolder and from a linked worktree', async () => {
    const root = onFeature();
    commit(root, { 'app/b.txt': 'b\n' });
    expect(await changed(join(root, 'app'))).toEqual(['created b.txt', 'created ../feature.txt']);
    const linked = join(scratchFolder(), 'linked');
    git(root, 'worktree', 'add', '--quiet', '-b', 'other', linked);
    expect(await changed(linked)).toEqual(['created app/b.txt', 'created feature.txt']);
  });

  it('may be a snapshot, also without git', async () => {
    const root = folderWith({ 'a.txt': 'a\n' });
    const baseTree = await (await openRepository(root, { exclude: [] })).snapshot();
    writeFiles(root, { 'b.txt': 'b\n' });
    expect(await changed(root, { baseTree })).toEqual(['created b.txt']);
    await expect(changed(root)).rejects.toThrow('is in no repository');
  });

  it('is never guessed in a shallow clone, or among branches of unusual names', async () => {
    const origin = onFeature();
    git(origin, 'switch', '--quiet', 'main');
    const shallow = cloneOf(origin, '--depth=1', '--branch=feature');
    await expect(changed(shallow)).rejects.toThrow(/No default branch.*shallow/s);
    git(shallow, 'fetch', '--quiet', '--depth=1', 'origin', 'main:refs/remotes/origin/main');
    await expect(changed(shallow)).rejects.toThrow(/shares no history with origin\/main.*shallow/);
    await expect(changed(origin, { base: '--all' })).rejects.toThrow('"--all" is not in this repository');
    git(origin, 'branch', '--move', 'main', 'stable');
    await expect(changed(origin)).rejects.toThrow('--base');
  });
});

describe("the base's files", () => {
  it('are as a checkout would write them', async () => {
    const root = cloneOf(repositoryWith({ '.gitattributes': '*.txt text eol=crlf\n', 'a.txt': 'a\n', 'b.txt': 'b\n' }));
    writeFiles(root, { 'b.txt': 'b\r\nc\r\n' });
    const { changes } = await given(root);
    expect(changes.map(({ path }) => path)).toEqual(['b.txt']);
    const repository = await openRepository(root, { exclude: [] });
    expect(String(await repository.readBlob(changes[0]!.before!.blob))).toBe('b\r\n');
  });

  it.skipIf(ON_WINDOWS)('follow modes, links, and a file that became a folder', async () => {
    const root = repositoryWith({ run: 'x\n', part: 'p\n', 'dir/in': 'i\n' });
    writeFiles(root, { part: null, dir: null });
    writeFiles(root, { 'part/one': '1\n' });
    symlinkSync('part', join(root, 'dir'));
    chmodSync(join(root, 'run'), 0o755);
    expect(await changed(root)).toEqual([
      'created dir',
      'deleted dir/in',
      'deleted part',
      'created part/one',
      'modified run',
    ]);
  });

  it("have a submodule's as it was pinned, which are no edits of the change's", async () => {
    const library = repositoryWith({ 'lib.txt': '1\n' });
    const root = repositoryWith({});
    git(root, '-c', 'protocol.file.allow=always', 'submodule', '--quiet', 'add', library, 'lib');
    commit(root, {});
    expect(await changed(root)).toEqual([]);
    git(root, 'switch', '--quiet', '--create', 'bump');
    commit(join(root, 'lib'), { 'lib.txt': '2\n' });
    commit(root, {});
    const { base, changes } = await given(root);
    const repository = await openRepository(root, { exclude: [] });
    expect(String(await repository.readBlob((await repository.list(base)).get('lib/lib.txt')!.blob))).toBe('1\n');
    expect(changes).toEqual([]);
    writeFiles(root, { 'lib/lib.txt': '3\n' });
    expect(await changed(root)).toEqual(['modified lib/lib.txt']);
  });
});

it('reads trailers as people type them, and knows what was edited after each', async () => {
  const root = onFeature();
  commit(
    root,
    { 'b.txt': 'b\n' },
    'One\r\n\r\n    neuralrelay-accept:  a -- b.txt — Why not\r\nNeuralRelay-Accept: no reason',
  );
  commit(root, { 'c.txt': 'c\n' });
  writeFiles(root, { 'd.txt': 'd\n' });
  expect((await given(root)).acceptances).toMatchObject([
    { name: 'a -- b.txt', reason: 'Why not', editedSince: ['c.txt', 'd.txt'] },
    { name: 'no reason', reason: '' },
  ]);
  await expect(given(root, { accept: ['b.txt'] })).rejects.toThrow('NAME -- REASON');
});
