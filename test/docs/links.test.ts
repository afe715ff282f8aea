import { existsSync } from 'node:fs';
import { posix } from 'node:path';
import { expect, it } from 'vitest';
import { packageFile } from '../../src/support/package-files.ts';
import { descendants, nodesOf, PAGES } from './pages.ts';

/** As GitHub makes them. A repeated heading gets a number, which is too frail to link to. */
function anchorsOf(page: string) {
  return nodesOf(page, 'heading').map((heading) =>
    descendants(heading)
      .map(({ value = '' }) => value)
      .join('')
      .toLowerCase()
      .replace(/[^\p{L}\p{N} _-]/gu, '')
      .replaceAll(' ', '-'),
  );
}

function resolves(page: string, url: string) {
  const [path, anchor] = decodeURI(url).split('#');
  const target = path === '' ? page : posix.join(posix.dirname(page), path);
  return existsSync(packageFile(target)) && (anchor === undefined || anchorsOf(target).includes(anchor));
}

it('every relative link and anchor in the docs resolves', () => {
  const links = PAGES.flatMap((page) => nodesOf(page, 'link', 'image', 'definition'));
  const relative = links.filter(({ url }) => !URL.canParse(url));
  expect(relative.length).toBeGreaterThan(50);
  expect(relative.filter(({ page, url }) => !resolves(page, url)).map(({ where, url }) => `${where} ${url}`)).toEqual(
    [],
  );
});

it('the manual has at most 20 pages', () => {
  expect(PAGES.filter((page) => page.startsWith('docs/')).length).toBeLessThanOrEqual(20);
});
