import { readdirSync } from 'node:fs';
import { join } from 'node:path';
import { expect, it } from 'vitest';
import { removeHalfWritten } from '../../../src/runners/claude/leftovers.ts';
import { folderWith } from '../../support/project.ts';

it("removes the client's half-written copy of a file, and nothing else", () => {
  const kept = ['a.js', 'a.js.tmp.notes', 'b.js.tmp.1264.644ff8eefdc1'];
  const root = folderWith(Object.fromEntries([...kept, 'a.js.tmp.1264.644ff8eefdc1'].map((name) => [name, ''])));
  removeHalfWritten(join(root, 'a.js'));
  removeHalfWritten(join(root, 'missing', 'a.js'));
  expect(readdirSync(root).toSorted()).toEqual(kept);
});
