// The code on either side of a change: what calls it, and what it calls.

import { extname } from 'node:path';
import { isCode } from '../../project/files.ts';
import { unique } from '../../support/collections.ts';
import { literally } from '../../support/text.ts';
import { byLength, type Excerpt, enclosing, lineAt, type MarkedFile, overlapping } from './excerpts.ts';
import { flatMapAsync, type SourceFile, type Sources } from './sources.ts';

/** A name that is called in more places than this is too common for its callers to say anything. */
const MOST_CALL_SITES = 8;
const MOST_FILES = 40;
const LONGEST_CALLER = 25;
const LONGEST_CALLEE = 60;
export const COMMENT_LINE = /^\s*(\*|\/\/|#|>>>)/;
const NOT_CALLED_BY_NAME = /^(constructor|__\w+__|main|new)$/;
const SCRIPTS = ['.js', '.mjs', '.cjs', '.jsx', '.ts', '.mts', '.cts', '.tsx'];

async function openMentioning(
  sources: Sources,
  names: string[],
  changed: readonly MarkedFile[],
): Promise<SourceFile[]> {
  const own = changed.map(({ file }) => file.path);
  const extensions = own.filter(isCode).flatMap((path) => (SCRIPTS.includes(extname(path)) ? SCRIPTS : extname(path)));
  const found = await sources.mentioning(names, unique(extensions));
  const others = found.filter((path) => isOwnSource(sources, path));
  // The changed files first, and then those nearest to them.
  const nearness = (path: string): number => Math.max(...own.map((near) => sharedStart(path, near)));
  return sources.openAll(others.toSorted((a, b) => nearness(b) - nearness(a)).slice(0, MOST_FILES));
}

export function isOwnSource(sources: Sources, path: string): boolean {
  return !sources.isOfTests(path) && !path.endsWith('.d.ts') && !/^(examples?|docs?)\//.test(path);
}

export function sharedStart(a: string, b: string): number {
  let length = 0;
  while (length < a.length && a[length] === b[length]) length++;
  return length;
}

/** By name alone, without types, so a method of the same name on another class can be among them. */
export async function callers(sources: Sources, changed: readonly MarkedFile[]): Promise<Excerpt[]> {
  const touched = await flatMapAsync(changed, async ({ file, marks }) => {
    const definitions = (await file.definitions()).filter(({ kind }) => kind === 'function');
    return marks.hunks.flatMap((hunk) => overlapping(definitions, hunk));
  });
  const names = unique(touched.map(({ name }) => name)).filter((name) => !NOT_CALLED_BY_NAME.test(name));
  const files = await openMentioning(sources, names, changed);
  const sites = names.flatMap((name) => {
    const call = new RegExp(`(?<![\\w$]|(def|fn|func|function) )${literally(name)}\\(`);
    const found = files.flatMap((file) =>
      file.lines.flatMap((text, at) => (call.test(text) && !COMMENT_LINE.test(text) ? [lineAt(file, at + 1)] : [])),
    );
    return found.length > MOST_CALL_SITES ? [] : found;
  });
  return flatMapAsync(sites, (site) => enclosing(site, LONGEST_CALLER));
}

/** The project's own functions that the added lines call, shortest first, where only one has that name. */
export async function callees(sources: Sources, changed: readonly MarkedFile[]): Promise<Excerpt[]> {
  const added = changed.flatMap(({ marks }) => [...marks.added.values()]);
  const code = added.filter((text) => !COMMENT_LINE.test(text)).join('\n');
  const names = [...new Set([...code.matchAll(/(?<![\w$])([A-Za-z_$][\w$]{3,80})\(/g)].map((match) => match[1] ?? ''))];
  // Parsing is dear, so only files that look as if they define one of the names are parsed.
  const defines = new RegExp(
    `^\\s*(export |pub |async )*(def|fn|func( \\(.*?\\))?|function|const) (${names.map(literally).join('|')})\\b`,
  );
  const nearby = (await openMentioning(sources, names, changed)).filter((file) =>
    file.lines.some((text) => defines.test(text)),
  );
  const files = [...new Set([...changed.map(({ file }) => file), ...nearby])];
  const defined = await flatMapAsync(files, async (file) =>
    (await file.definitions()).map((definition) => ({ ...definition, file })),
  );
  const called = defined.filter(({ kind, name }) => kind === 'function' && names.includes(name));
  const isOnly = (name: string): boolean => called.filter((other) => other.name === name).length === 1;
  return called
    .filter(({ name, head, end }) => end - head < LONGEST_CALLEE && isOnly(name))
    .map(({ file, head, end }) => ({ file, start: head, end, whole: true }))
    .toSorted(byLength);
}
