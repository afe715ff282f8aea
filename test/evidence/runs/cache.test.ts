import { readdirSync, utimesSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { openCache } from '../../../src/evidence/runs/cache.ts';
import { folderWith, scratchFolder } from '../../support/project.ts';

it('drops its oldest entries to stay within its size, and no file that is not its own', async () => {
  const folder = folderWith({ 'notes.json': 'x'.repeat(500) });
  const cache = openCache(folder, { bytes: 150, entries: 10 });
  await cache.write('old', 'x'.repeat(100));
  for (const name of readdirSync(folder)) utimesSync(join(folder, name), 1, 1);
  await cache.write('new', 'y'.repeat(100));
  expect([await cache.read('old'), await cache.read('new')]).toEqual([null, 'y'.repeat(100)]);
  expect(readdirSync(folder)).toContain('notes.json');
});

it('misses where an entry is torn, or cannot be written', async () => {
  const folder = scratchFolder();
  await openCache(folder).write('key', { a: 1 });
  for (const name of readdirSync(folder)) writeFileSync(join(folder, name), '{"a"');
  expect(await openCache(folder).read('key')).toBeNull();

  const blocked = openCache(join(folderWith({ file: '' }), 'file', 'cache'));
  await blocked.write('key', 1);
  expect(await blocked.read('key')).toBeNull();
});
