import { lstatSync, readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import { openRepository, type Repository } from '../../../src/project/git/repository.ts';
import { changeType } from '../../../src/protocol/tree.ts';
import { type Files, scratchFolder, writeFiles } from '../../support/project.ts';

export const open = (root: string) => openRepository(root, { exclude: [] });

/** The changes between snapshots taken around an edit. */
export async function edit(repository: Repository, change: Files | (() => unknown)) {
  const before = await repository.snapshot();
  if (typeof change === 'function') change();
  else writeFiles(repository.root, change);
  return repository.changes(before, await repository.snapshot());
}

/** The same, as "created a.txt". */
export async function seen(repository: Repository, change: Files | (() => unknown)) {
  return (await edit(repository, change)).map((file) => `${changeType(file)} ${file.path}`);
}

export async function snapshotPaths(repository: Repository) {
  return [...(await repository.list(await repository.snapshot())).keys()];
}

export const read = (root: string, path: string) => readFileSync(join(root, path), 'utf8');

/** Every file, link and folder, read without git. */
export function onDisk(root: string, skip = /^\.(git|neuralrelay)$/, folder = ''): Record<string, string> {
  const found: Record<string, string> = {};
  for (const name of readdirSync(join(root, folder))) {
    const path = join(folder, name);
    if (skip.test(path)) continue;
    const file = join(root, path);
    const stats = lstatSync(file);
    if (stats.isDirectory()) Object.assign(found, { [path]: 'folder' }, onDisk(root, skip, path));
    else if (stats.isSymbolicLink()) found[path] = `link ${readlinkSync(file)}`;
    else found[path] = `${stats.mode & 0o100 ? 'program' : 'file'} ${readFileSync(file, 'latin1')}`;
  }
  return found;
}

/** A new folder that holds the tree. */
export async function checkedOut(repository: Repository, tree: string): Promise<string> {
  const folder = scratchFolder();
  await repository.checkout(tree, folder, join(scratchFolder(), 'index'));
  return folder;
}
