import { chmodSync, existsSync, mkdirSync, statSync, symlinkSync } from 'node:fs';
import { join } from 'node:path';
import fc from 'fast-check';
import { describe, expect, test } from 'vitest';
import type { Repository } from '../../../src/project/git/repository.ts';
import { applyRevert, planRevert } from '../../../src/project/git/revert.ts';
import type { FileChange } from '../../../src/protocol/tree.ts';
import { UserError } from '../../../src/support/errors.ts';
import { type Files, folderWith, git, repositoryWith, writeFiles } from '../../support/project.ts';
import { edit, onDisk, open, read } from './support.ts';

/** One line for each word, far enough apart to merge. */
const text = (words: string) =>
  words
    .split(' ')
    .map((word, position) => `${word}\n--${position}--\n`)
    .join('');

async function revert(repository: Repository, ...edits: FileChange[][]) {
  await applyRevert(repository, await planRevert(repository, edits));
}

/** The conflicts of a revert that must refuse, and leave every file as it is. */
async function refusal(repository: Repository, edits: FileChange[]) {
  const before = onDisk(repository.root);
  const plan = await planRevert(repository, [edits]);
  await expect(applyRevert(repository, plan)).rejects.toThrow(UserError);
  expect(onDisk(repository.root)).toEqual(before);
  return plan.conflicts;
}

describe('a revert', () => {
  test("keeps the user's edits from before, between and after, and can be repeated", async () => {
    const root = repositoryWith({ a: text('a b c d') });
    writeFiles(root, { a: text('early b c d') });
    const repository = await open(root);
    const first = await edit(repository, { a: text('early agent c d') });
    writeFiles(root, { a: text('early agent between d'), mine: '1' });
    const second = await edit(repository, { a: text('early again between d') });
    writeFiles(root, { a: text('early again between late') });
    await revert(repository, first, second);
    expect([read(root, 'a'), read(root, 'mine')]).toEqual([text('early b between late'), '1']);
    expect(await planRevert(repository, [first, second])).toMatchObject({ changes: [], conflicts: [] });
  });

  test('finishes what the user has partly taken back', async () => {
    const root = repositoryWith({ whole: '1', half: '1' });
    const repository = await open(root);
    const first = await edit(repository, { whole: '2', half: '2', made: '1' });
    const second = await edit(repository, { whole: '3', half: '3' });
    writeFiles(root, { whole: '1', half: '2', made: null });
    await revert(repository, first, second);
    expect(onDisk(root)).toEqual({ whole: 'file 1', half: 'file 1' });
  });

  test('restores links, modes and swapped files and folders, and removes only the folders it empties', async () => {
    const root = repositoryWith({ file: '1', 'folder/deep/a': '1', 'linked/a': '1', run: '1', plain: '1' });
    const outside = folderWith({ a: 'outside' });
    mkdirSync(join(root, 'empty'));
    chmodSync(join(root, 'run'), 0o755);
    symlinkSync(outside, join(root, 'link'));
    const before = onDisk(root);
    const repository = await open(root);
    const changes = await edit(repository, () => {
      writeFiles(root, { file: null, folder: null, linked: null, link: null, plain: null });
      writeFiles(root, { 'file/deep/a': '2', folder: '2', 'link/sub/a': '2', 'new/deep/a': '2' });
      symlinkSync(outside, join(root, 'linked'));
      symlinkSync(join(outside, 'a'), join(root, 'plain'));
      chmodSync(join(root, 'run'), 0o644);
    });
    mkdirSync(join(outside, 'sub'));
    await revert(repository, changes);
    expect(onDisk(root)).toEqual(before);
    expect(onDisk(outside)).toEqual({ a: 'file outside', sub: 'folder' });
  });

  test("keeps the user's permissions", async () => {
    const root = repositoryWith({ secret: '1', script: '1' });
    chmodSync(join(root, 'secret'), 0o600);
    const repository = await open(root);
    const changes = await edit(repository, { secret: '2', script: '2' });
    chmodSync(join(root, 'script'), 0o775);
    await revert(repository, changes);
    expect(['secret', 'script'].map((path) => statSync(join(root, path)).mode & 0o777)).toEqual([0o600, 0o775]);
    expect(read(root, 'script')).toBe('1');
  });

  test('gives back the line endings that were on disk', async () => {
    const files = { crlf: 'a\r\nb\r\n', lf: 'a\nb\n', mixed: 'a\r\nb\n', '.gitattributes': 'lf eol=crlf\n' };
    const root = repositoryWith(files);
    git(root, 'config', 'core.autocrlf', 'true');
    const before = onDisk(root);
    const repository = await open(root);
    await revert(repository, await edit(repository, { crlf: 'a\nb\n', lf: 'x\r\n', mixed: null }));
    expect(onDisk(root)).toEqual(before);
  });

  test('finds a file of the run that has been ignored since', async () => {
    const root = repositoryWith({});
    const repository = await open(root);
    const changes = await edit(repository, { 'out/a': '1' });
    writeFiles(root, { '.gitignore': 'out/\n' });
    await repository.baseSnapshot();
    await revert(repository, changes);
    expect(existsSync(join(root, 'out'))).toBe(false);
  });

  test('leaves the project folder, though empty', async () => {
    const root = join(repositoryWith({}), 'app');
    mkdirSync(root);
    const repository = await open(root);
    await revert(repository, await edit(repository, { a: '1' }));
    expect(onDisk(root)).toEqual({});
  });

  test("takes back exactly the run's lines, however they interleave with the user's", async () => {
    const repository = await open(repositoryWith({}));
    const cell = fc.record({ file: fc.constantFrom('a', 'd/b'), slot: fc.nat(2) });
    const turn = fc.record({ who: fc.constantFrom('agent', 'user'), cells: fc.array(cell, { minLength: 1 }) });
    const property = fc.asyncProperty(fc.array(turn, { minLength: 2, maxLength: 5 }), async (turns) => {
      const blank = () => ({ a: 'a b c d e f'.split(' '), 'd/b': 'a b c d e f'.split(' ') });
      const write = (words: ReturnType<typeof blank>) => ({
        a: text(words.a.join(' ')),
        'd/b': text(words['d/b'].join(' ')),
      });
      const [actual, usersOnly] = [blank(), blank()];
      const batches = [];
      writeFiles(repository.root, write(actual));
      for (const [number, { who, cells }] of turns.entries()) {
        for (const { file, slot } of cells) {
          const line = slot * 2 + (who === 'user' ? 1 : 0);
          actual[file][line] = `${who}${number}`;
          if (who === 'user') usersOnly[file][line] = `${who}${number}`;
        }
        if (who === 'agent') batches.push(await edit(repository, { ...write(actual), [`new/${number}`]: '1' }));
        else writeFiles(repository.root, write(actual));
      }
      await revert(repository, ...batches);
      const expected = write(usersOnly);
      expect(onDisk(repository.root)).toEqual({
        a: `file ${expected.a}`,
        d: 'folder',
        'd/b': `file ${expected['d/b']}`,
      });
      expect(await planRevert(repository, batches)).toMatchObject({ changes: [], conflicts: [] });
    });
    await fc.assert(property, { seed: 2026, numRuns: 12 });
  });
});

describe('a revert writes nothing', () => {
  test.each<[string, Files, Files, Files, string]>([
    ['the same line', { a: '1\n' }, { a: '2\n' }, { a: '3\n' }, 'lines that the run changed'],
    ['a binary', { a: `\0${text('a b')}` }, { a: `\0${text('A b')}` }, { a: `\0${text('A B')}` }, 'binary'],
    ['a file that the run made', {}, { a: '1\n' }, { a: '1\nmine\n' }, 'the run created it'],
    ['a deleted file, now ignored', { a: '1' }, { a: null }, { a: 'mine', '.gitignore': 'a' }, 'the run deleted it'],
    ['a changed file, by deleting it', { a: '1' }, { a: '2' }, { a: null }, 'deleted since'],
    ['the place of a file', { a: '1' }, { a: null }, { 'a/node_modules/x': '1' }, 'other files are in its place'],
  ])('when the user has changed %s', async (_, start, agent, user, reason) => {
    const repository = await open(repositoryWith(start));
    const changes = await edit(repository, { ...agent, harmless: '1' });
    writeFiles(repository.root, user);
    expect(await refusal(repository, changes)).toEqual([{ path: 'a', reason: expect.stringContaining(reason) }]);
  });

  test('through a folder that has become a link', async () => {
    const root = repositoryWith({ 'd/a': '1' });
    const outside = folderWith({});
    const repository = await open(root);
    const changes = await edit(repository, { d: null });
    const plan = await planRevert(repository, [changes]);
    symlinkSync(outside, join(root, 'd'));
    await expect(applyRevert(repository, plan)).rejects.toThrow('d is now a file or a link');
    expect(await refusal(repository, changes)).toEqual([
      { path: 'd/a', reason: expect.stringContaining('d is now a file or a link') },
    ]);
    expect(onDisk(outside)).toEqual({});
  });

  test('when a file that it would touch has changed since the plan', async () => {
    const root = repositoryWith({ a: '1', b: '1' });
    const repository = await open(root);
    const plan = await planRevert(repository, [await edit(repository, { a: '2', b: '2' })]);
    writeFiles(root, { b: '3', unrelated: '1' });
    await expect(applyRevert(repository, plan)).rejects.toThrow('because b changed after the undo was planned');
    expect(read(root, 'a')).toBe('2');
  });
});
