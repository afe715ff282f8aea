// These bite where the temporary folder ignores case, as on macOS and Windows.
import { renameSync } from 'node:fs';
import { join } from 'node:path';
import { expect, test } from 'vitest';
import { applyRevert, planRevert } from '../../../src/project/git/revert.ts';
import { commitFiles } from '../../../src/project/worktrees/commit.ts';
import { git, repositoryWith, writeFiles } from '../../support/project.ts';
import { edit, onDisk, open, seen } from './support.ts';

const FILES = { 'ui/button.js': 'old\n', 'ui/menu.js': 'menu\n', '.gitignore': '*.LOG\n' };

const RENAMES = [
  { from: 'ui/button.js', to: 'ui/Button.js', after: ['ui/Button.js', 'ui/menu.js'] },
  { from: 'ui', to: 'UI', after: ['UI/button.js', 'UI/menu.js'] },
];

test.each(RENAMES)('$from renamed to $to is seen, committed and undone', async ({ from, to, after }) => {
  const root = repositoryWith(FILES);
  const [before, repository] = [onDisk(root), await open(root)];
  const changes = await edit(repository, () => {
    renameSync(join(root, from), join(root, 'between'));
    renameSync(join(root, 'between'), join(root, to));
    writeFiles(root, { [after[0]]: 'new\n' });
  });
  expect([...(await repository.list(await repository.snapshot())).keys()]).toEqual(['.gitignore', ...after]);

  const paths = changes.map(({ path }) => path);
  const commit = await commitFiles(root, { parent: git(root, 'rev-parse', 'HEAD').trim(), paths, message: 'Rename' });
  expect(git(root, 'ls-tree', '-r', '--name-only', commit).trim().split('\n')).toEqual(['.gitignore', ...after]);

  await applyRevert(repository, await planRevert(repository, [changes]));
  expect(onDisk(root)).toEqual(before);
});

test('with core.ignorecase, a rule still ignores a name in another case', async () => {
  const root = repositoryWith(FILES);
  git(root, 'config', 'core.ignorecase', 'true');
  expect(await seen(await open(root), { 'run.log': '1', 'new.js': '1' })).toEqual(['created new.js']);
});

test('with core.ignorecase, a new spelling is seen', async () => {
  const root = repositoryWith(FILES);
  git(root, 'config', 'core.ignorecase', 'true');
  const rename = () => renameSync(join(root, 'ui/menu.js'), join(root, 'ui/Menu.js'));
  expect(await seen(await open(root), rename)).toEqual(['created ui/Menu.js', 'deleted ui/menu.js']);
});
