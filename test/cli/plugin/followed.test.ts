import { readdirSync, utimesSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { followedIds, whileStarting } from '../../../src/cli/plugin/followed.ts';
import { folderWith, writeFiles } from '../../support/project.ts';

it('adopts the run whose starter was killed before it learnt the id', () => {
  const root = folderWith({ 'chains/20260101-000000/journal.jsonl': '{}' });
  const store = { root, handoffDir: 'chains' };
  utimesSync(join(root, 'chains/20260101-000000/journal.jsonl'), 1, 1);
  void whileStarting(store, () => new Promise(() => {}));
  expect(followedIds(store)).toEqual([]);

  writeFiles(root, { 'chains/20260102-000000/journal.jsonl': '{}' });
  const later = new Date(Date.now() + 1000);
  utimesSync(join(root, 'chains/20260102-000000/journal.jsonl'), later, later);
  expect(followedIds(store)).toEqual(['20260102-000000']);
  expect(readdirSync(join(root, '.neuralrelay/followed'))).toEqual(['20260102-000000']);
});
