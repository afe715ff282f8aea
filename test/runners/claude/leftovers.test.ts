import { readdirSync } from 'node:fs';
import { expect, it } from 'vitest';
import { removeHalfWritten } from '../../../src/runners/claude/leftovers.ts';
import { folderWith } from '../../support/project.ts';

it("removes the client's half-written copy of a file, and nothing else", () => {
  const kept = ['a.js', 'a.js.tmp.notes', 'b.js.tmp.1264.644ff8eefdc1'];
  const root = folderWith(Object.fromEntries([...kept, 'a.js.tmp.1264.644ff8eefdc1'].map((name) => [name, ''])));
  const call = (name, file_path) => ({ id: file_path, name, input: { file_path } });
  removeHalfWritten([call('Write', 'missing/a.js'), call('Edit', 'a.js'), call('Read', 'b.js')], root);
  expect(readdirSync(root).toSorted()).toEqual(kept);
});
