import { readFileSync } from 'node:fs';
import { resolve } from 'node:path';
import { parseXml, XmlElement } from '@rgrove/parse-xml';
import { fromRoot, isFile } from '../../project/paths.ts';
import { foldersUp } from '../../project/shell/package-managers.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { textIfAny } from '../../support/read-text.ts';
import type { LineCoverage } from './changed-lines.ts';

// Some tools measure stretches of text, which take in blank lines, comments and closing brackets.
const NOT_CODE = /^\s*([)\]};,]*\s*(\/\/.*)?|\/\*(?!.*\*\/\s*\S).*|\*(\s.*|\/)?)\s*$/;

/** How often a line ran. A line that cannot run, such as a comment, has none, and a line may have several. */
export interface Hit {
  path: string;
  line: number;
  count: number;
}

const GO_BLOCK = /^(.+):(\d+)\.\d+,(\d+)\.(\d+) (\d+) (\d+)\r?$/gm;
const LONGEST_GO_BLOCK = 100_000;

/**
 * Adds up coverage files in any of the known formats. A line has run if any of them says so.
 * Paths are from `root`; files outside it are left out. Null where nothing could be read.
 */
export function readCoverage(sources: readonly { file: string; base: string }[], root: string): LineCoverage | null {
  const hits = sources.flatMap(({ file, base }) => {
    const { hits: all, sources: named } = parseFile(file);
    const bases = [...named.map((source) => resolve(base, source)), base, ...foldersUp(base, root), root];
    return [...groupBy(all, ({ path }) => path)].flatMap(([written, own]) => {
      const path = findSource(written, bases, root);
      if (path === undefined) return [];
      const code = textIfAny(resolve(root, path)).split('\n');
      const counted = own.filter(({ line, count }) => !Number.isNaN(count) && !NOT_CODE.test(code[line - 1] ?? ''));
      return counted.map((hit) => ({ ...hit, path }));
    });
  });
  const files = [...groupBy(hits, ({ path }) => path)].map(([path, own]): [string, LineCoverage[string]] => {
    const ran = new Set(own.filter(({ count }) => count > 0).map(({ line }) => line));
    const missed = unique(own.map(({ line }) => line)).filter((line) => !ran.has(line));
    return [path, { ran: [...ran], missed }];
  });
  return files.length > 0 ? Object.fromEntries(files) : null;
}

function parseFile(file: string): { hits: Hit[]; sources: string[] } {
  try {
    const text = isFile(file) ? readFileSync(file, 'utf8').trimStart() : '';
    if (text.startsWith('<')) return parseCobertura(text);
    if (text.startsWith('mode:')) return { hits: [...parseGoProfile(text)], sources: [] };
    return { hits: [...parseLcov(text)], sources: [] };
  } catch {
    // Coverage only informs, so a file that is missing or damaged leaves it unmeasured.
    return { hits: [], sources: [] };
  }
}

/** From the root, where it is one of the project's own files. */
function findSource(named: string, bases: string[], root: string): string | undefined {
  const segments = named.split(/[\\/]/);
  // An import path is a module's name and then a path in it, and where the name ends is not marked.
  const paths = named.endsWith('.go')
    ? segments.map((_, start) => segments.slice(start).join('/'))
    : [segments.join('/')];
  return paths
    .flatMap((path) => bases.flatMap((base) => fromRoot(root, resolve(base, path)) ?? []))
    .find((path) => !/(^|\/)(node_modules|site-packages)\//.test(path) && isFile(resolve(root, path)));
}

export function* parseLcov(text: string): Generator<Hit> {
  // What follows the last marker is a record that was cut short.
  for (const record of text.split(/^end_of_record$/m).slice(0, -1)) {
    const path = /^SF:(.+)$/m.exec(record)?.[1];
    if (path === undefined) continue;
    for (const [, line, count] of record.matchAll(/^DA:(\d+),([^,\s]+)/gm))
      yield { path, line: Number(line), count: Number(count) };
  }
}

/** Files are named by import path. */
export function* parseGoProfile(text: string): Generator<Hit> {
  // With -coverpkg each test binary lists every block, so most lines come many times.
  const blocks = unique(text.split('\n')).join('\n');
  for (const [, path = '', start, end, endColumn, statements, count] of blocks.matchAll(GO_BLOCK)) {
    const last = Number(end) - (endColumn === '1' ? 1 : 0);
    if (statements === '0' || last - Number(start) > LONGEST_GO_BLOCK) continue;
    for (let line = Number(start); line <= last; line += 1) yield { path, line, count: Number(count) };
  }
}

/** Paths are relative to one of the `sources`. Throws on a file that is cut short. */
export function parseCobertura(text: string): { hits: Hit[]; sources: string[] } {
  const { root } = parseXml(text);
  const hits = descend(root, 'packages', 'package', 'classes', 'class').flatMap((measured) => {
    const path = measured.attributes.filename ?? '';
    // The lines under <methods> repeat these.
    const lines = descend(measured, 'lines', 'line');
    return lines.map(({ attributes }) => ({ path, line: Number(attributes.number), count: Number(attributes.hits) }));
  });
  return { hits, sources: descend(root, 'sources', 'source').map((source) => source.text.trim()) };
}

function descend(element: XmlElement | null, ...[name, ...rest]: string[]): XmlElement[] {
  if (element === null) return [];
  if (name === undefined) return [element];
  return element.children.flatMap((child) =>
    child instanceof XmlElement && child.name === name ? descend(child, ...rest) : [],
  );
}
