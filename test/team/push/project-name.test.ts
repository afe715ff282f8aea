import { basename } from 'node:path';
import { expect, it } from 'vitest';
import { defaultProjectName, nameInRemote } from '../../../src/team/push/project-name.ts';
import { folderWith, git, repositoryWith } from '../../support/project.ts';

it.each([
  ['https://forge.example/acme/shop.git', 'acme/shop'],
  ['git@forge.example:Acme/Shop.git', 'acme/shop'],
  ['work:acme/shop', 'acme/shop'],
  ['ssh://git@forge.example:2222/group/acme/shop.git/', 'acme/shop'],
  ['https://forge.example/org/acme/_git/shop', 'acme/shop'],
  ['https://me:secret@forge.example/acme/shop', 'acme/shop'],
  ['https://me:se/cr@et@forge.example/shop.git', 'shop'],
  ['https://forge.example/acme/shop.git?token=se/cret', 'acme/shop'],
  ['https://me:secret@forge.example', undefined],
  ['https://forge.example/', undefined],
  ['/home/me/shop', undefined],
  ['../shop.git', undefined],
  ['file:///home/me/shop', undefined],
  ['C:\\Users\\me\\shop', undefined],
])('names the remote %s', (url, name) => {
  expect(nameInRemote(url)).toBe(name);
});

it('takes origin, else another remote, else the folder', async () => {
  const [plain, root] = [folderWith({}), repositoryWith({})];
  expect([await defaultProjectName(plain), await defaultProjectName(root)]).toEqual([basename(plain), basename(root)]);
  git(root, 'remote', 'add', 'fork', 'git@forge.example:me/shop.git');
  expect(await defaultProjectName(root)).toBe('me/shop');
  git(root, 'remote', 'add', 'origin', 'git@forge.example:acme/shop.git');
  expect(await defaultProjectName(root)).toBe('acme/shop');
});
