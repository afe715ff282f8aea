// Root may read and write anything. This file has a process of its own, so it can give that up for good.
import { chmodSync, mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { beforeAll, expect, test, vi } from 'vitest';
import { applyRevert, planRevert } from '../../../src/project/git/revert.ts';
import { folderWith, repositoryWith } from '../../support/project.ts';
import { edit, open, read, seen, snapshotPaths } from './support.ts';

const NOBODY = 65_534;

beforeAll(() => {
  if (process.getuid?.() === 0) process.setuid(NOBODY);
  const home = mkdtempSync(join(tmpdir(), 'neuralrelay-user-'));
  for (const name of ['HOME', 'XDG_CONFIG_HOME', 'NEURALRELAY_TEST_TMP']) vi.stubEnv(name, home);
  return () => rmSync(home, { recursive: true });
});

test('a snapshot has everything but what cannot be read, which is not new once it can', async () => {
  const root = folderWith({ a: '1', file: '1', 'folder/a': '1' });
  const setMode = (mode: number) => ['file', 'folder'].map((path) => chmodSync(join(root, path), mode));
  setMode(0);
  const repository = await open(root);
  expect(await snapshotPaths(repository)).toEqual(['a']);
  expect(await seen(repository, () => setMode(0o755))).toEqual([]);
});

test('a revert changes nothing when one folder is not writable', async () => {
  const root = repositoryWith({ a: '1', 'z/a': '1' });
  const repository = await open(root);
  const changes = await edit(repository, { a: '2', 'z/a': '2' });
  chmodSync(join(root, 'z'), 0o555);
  const plan = await planRevert(repository, [changes]);
  await expect(applyRevert(repository, plan)).rejects.toThrow('z/a');
  chmodSync(join(root, 'z'), 0o755);
  expect(plan.conflicts).toEqual([{ path: 'z/a', reason: 'its folder is not writable' }]);
  expect(read(root, 'a')).toBe('2');
});
