import { symlinkSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { describe, expect, test } from 'vitest';
import { UserError } from '../../../src/support/errors.ts';
import { git, repositoryWith, storeGit, writeFiles } from '../../support/project.ts';
import { ON_WINDOWS } from '../../support/tools.ts';
import { checkedOut, edit, onDisk, open } from './support.ts';

describe('kept snapshots', () => {
  async function withTrees(amount: number) {
    const root = repositoryWith({});
    const repository = await open(root);
    const trees = [];
    for (let number = 0; number < amount; number++) {
      writeFiles(root, { a: String(number) });
      trees.push(await repository.snapshot());
    }
    return { root, repository, trees };
  }

  test('form a history without repeats, and outlast git gc until forgotten', async () => {
    const { root, repository, trees } = await withTrees(2);
    await repository.keep('run/snapshots', trees[0]!, 'Base');
    await repository.keep('run/snapshots', trees[0]!, 'Same');
    const ref = await repository.keep('run/snapshots', trees[1]!, '--stage');
    await repository.keep('run-2/snapshots', trees[1]!, 'Other run');
    git(root, 'gc', '--prune=now');
    expect(storeGit(root, 'log', '--format=%s %T', ref)).toBe(`--stage ${trees[1]}\nBase ${trees[0]}\n`);

    await repository.forget('*');
    await repository.forget('run');
    await repository.compact();
    expect(storeGit(root, 'for-each-ref', '--format=%(refname)', 'refs/neuralrelay')).toBe(
      'refs/neuralrelay/run-2/snapshots\n',
    );
    expect([await repository.has(trees[0]!), await repository.has(trees[1]!)]).toEqual([false, true]);
  });

  test('are all there after calls that race', async () => {
    const { root, repository, trees } = await withTrees(4);
    const [ref] = await Promise.all(trees.map((tree) => repository.keep('run/snapshots', tree, 'Race')));
    expect(storeGit(root, 'log', '--format=%T', ref!).trim().split('\n').toSorted()).toEqual(trees.toSorted());
  });

  test('are not blocked by the lock of a killed process', async () => {
    const { root, repository, trees } = await withTrees(1);
    writeFiles(root, { '.git/neuralrelay/store/refs/neuralrelay/run/snapshots.lock': '' });
    utimesSync(join(root, '.git/neuralrelay/store/refs/neuralrelay/run/snapshots.lock'), 0, 0);
    const ref = await repository.keep('run/snapshots', trees[0]!, 'Base');
    expect(storeGit(root, 'rev-parse', `${ref}^{tree}`).trim()).toBe(trees[0]);
  });

  test('cannot be named into a branch', async () => {
    const { repository, trees } = await withTrees(1);
    await expect(repository.keep('../heads/main', trees[0]!, 'Base')).rejects.toThrow('bad name');
  });
});

describe('trees', () => {
  test('has is false for whatever is not the id of a tree', async () => {
    const root = repositoryWith({ a: '1' });
    const repository = await open(root);
    for (const id of ['', '--help', 'f'.repeat(40), git(root, 'rev-parse', 'HEAD').trim()]) {
      expect(await repository.has(id)).toBe(false);
    }
  });

  test('withFiles swaps files and folders in any order, and leaves the working tree', async () => {
    const root = repositoryWith({ file: '1', 'folder/a': '1', kept: '1' });
    const repository = await open(root);
    const base = await repository.snapshot();
    const changes = await edit(repository, () => {
      writeFiles(root, { file: null, folder: null });
      writeFiles(root, { 'file/a': '2', folder: '2' });
    });
    const now = await repository.snapshot();
    const files = changes.map(({ path, before }) => ({ path, version: before }));
    expect(await repository.withFiles(now, files)).toBe(base);
    expect(await repository.withFiles(now, files.toReversed())).toBe(base);
    expect(await repository.snapshot()).toBe(now);
  });

  test.each(['../x', '/x', '.git/config', ''])('withFiles refuses the path "%s"', async (path) => {
    const repository = await open(repositoryWith({}));
    await expect(repository.withFiles(await repository.snapshot(), [{ path, version: null }])).rejects.toThrow(
      UserError,
    );
  });

  test.skipIf(ON_WINDOWS)('checkout gives exact bytes and links, whatever the attributes', async () => {
    const root = repositoryWith({});
    writeFiles(root, { '.gitattributes': '* text eol=crlf\nb export-ignore working-tree-encoding=UTF-16\n' });
    writeFiles(root, { a: 'lf\ncrlf\r\n', b: Buffer.from('\ufeffb\n', 'utf16le') });
    symlinkSync('a', join(root, 'link'));
    const repository = await open(root);
    expect(onDisk(await checkedOut(repository, await repository.snapshot()))).toEqual(onDisk(root));
  });
});

describe('patch', () => {
  test.skipIf(ON_WINDOWS)('gives one patch for each change, in the order given', async () => {
    const root = repositoryWith({ text: '1\n2\n3\n', gone: '-- x\n', image: 'a\0', link: 'file\n' });
    const repository = await open(root);
    const changes = await edit(repository, () => {
      writeFiles(root, { text: '1\ntwo\n3\n', gone: null, image: 'b\0', link: null, empty: '' });
      writeFiles(root, { nested: 'diff --git a/0 b/0\rdiff --git a/1 b/1\nBinary files differ\n' });
      symlinkSync('text', join(root, 'link'));
    });
    const patches = await repository.patch(changes.toReversed(), { context: 0 });
    expect(patches.map(({ path, binary, added, removed }) => [path, binary, added, removed])).toEqual([
      ['text', false, 1, 1],
      ['nested', false, 2, 0],
      ['link', false, 1, 1],
      ['image', true, 0, 0],
      ['gone', false, 0, 1],
      ['empty', false, 0, 0],
    ]);
    expect(patches[0]!.text).toBe('@@ -2 +2 @@\n-2\n+two\n');
  });

  test('pairs hunks with files when there are many', async () => {
    const repository = await open(repositoryWith({}));
    const names = Array.from({ length: 25 }, (_, number) => `f${number}`);
    const changes = await edit(repository, Object.fromEntries(names.map((name) => [name, `${name}\n`])));
    const patches = await repository.patch(changes);
    expect(patches.map(({ text }) => text)).toEqual(names.toSorted().map((name) => `@@ -0,0 +1 @@\n+${name}\n`));
  });
});
