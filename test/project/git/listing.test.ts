import fc from 'fast-check';
import { expect, test } from 'vitest';
import { git, repositoryWith } from '../../support/project.ts';
import { open } from './support.ts';

// Git sorts a folder as if its name ended in a slash, and by bytes: "a-b", "a.b", "a/b", "a0".
const names = fc.constantFrom('a', 'a-b', 'a.b', 'a0', 'B', 'é', '日', '💥', '～');
const paths = fc.uniqueArray(
  fc.tuple(fc.array(names, { maxLength: 2 }), names).map(([folders, name]) => [...folders, `${name}_`].join('/')),
  { minLength: 40, maxLength: 60 },
);

test('a listing finds each file of a tree, from a subfolder too, and no other', async () => {
  const [files] = fc.sample(paths, { seed: 7, numRuns: 1 });
  const root = repositoryWith({ ...Object.fromEntries(files.map((path) => [path, path])), 'a/own': '' });
  const repository = await open(`${root}/a`);
  const listing = await repository.list(await repository.snapshot());

  expect(listing.size).toBe(files.length + 1);
  for (const path of files) {
    const blob = git(root, 'rev-parse', `HEAD:${path}`).trim();
    const fromProject = path.startsWith('a/') ? path.slice(2) : `../${path}`;
    expect(listing.get(fromProject)).toEqual({ mode: '100644', blob });
    expect(new Map(listing).get(fromProject)).toEqual({ mode: '100644', blob });
    expect(listing.has(fromProject.slice(0, -1))).toBe(false);
  }
});
