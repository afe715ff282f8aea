// The project's Markdown pages, found by looking, so that a new one cannot be missed.
import { readdirSync, readFileSync } from 'node:fs';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmTable } from 'micromark-extension-gfm-table';
import { packageFile } from '../../src/support/package-files.ts';

export const PAGES = ['.', 'docs', 'examples'].flatMap((folder) =>
  readdirSync(packageFile(folder), { recursive: folder !== '.', encoding: 'utf8' })
    .filter((name) => name.endsWith('.md'))
    .map((name) => (folder === '.' ? name : `${folder}/${name.replaceAll('\\', '/')}`)),
);

export const read = (page: string) => readFileSync(packageFile(page), 'utf8').replaceAll('\r\n', '\n');

export function descendants(node) {
  return [node, ...(node.children ?? []).flatMap(descendants)];
}

const parsed = new Map();

/** Each has `where`, such as "docs/batch.md:12". */
export function nodesOf(page: string, ...types: string[]) {
  const options = { extensions: [gfmTable()], mdastExtensions: [gfmTableFromMarkdown()] };
  if (!parsed.has(page)) parsed.set(page, descendants(fromMarkdown(read(page), options)));
  return parsed
    .get(page)
    .filter(({ type }) => types.includes(type))
    .map((node) => ({ ...node, page, where: `${page}:${node.position.start.line}` }));
}

export const CODE_BLOCKS = PAGES.flatMap((page) => nodesOf(page, 'code'));
