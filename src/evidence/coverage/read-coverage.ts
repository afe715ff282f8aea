import { readFileSync, statSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { fromRoot, namesIn } from '../../project/paths.ts';
import { foldersUp } from '../../project/shell/package-managers.ts';
import { groupBy } from '../../support/collections.ts';
import { textIfAny } from '../../support/read-text.ts';
import type { LineCoverage } from './changed-lines.ts';
import { type Hit, parseCobertura, parseGoProfile, parseLcov, parseV8, type SourceOf } from './formats.ts';

// V8 and Go measure stretches of text, which take in blank lines, comments and closing brackets.
const NOT_CODE = /^\s*([)\]};,]*\s*(\/\/.*)?|\/\*(?!.*\*\/\s*\S).*|\*(\s.*|\/)?)\s*$/;

/**
 * Adds up coverage files, and folders of them, in any of the known formats. A line has run if any of them says so.
 * Paths are from `root`; files outside it are left out. Null where nothing could be read.
 */
export function readCoverage(sources: readonly { file: string; base: string }[], root: string): LineCoverage | null {
  const hasRun = new Map<string, Map<number, boolean>>();
  const texts = new Map<string, string>();
  const sourceOf: SourceOf = (file) => {
    const path = fromRoot(root, file);
    if (path === undefined || /(^|\/)(node_modules|site-packages)\//.test(path)) return undefined;
    if (!texts.has(file)) texts.set(file, textIfAny(file));
    return texts.get(file) || undefined;
  };

  for (const { file, base } of sources) {
    const around = [base, ...foldersUp(base, root), root];
    for (const each of [file, ...namesIn(file).map((name) => join(file, name))]) {
      const { hits, sources: named } = parseFile(each, sourceOf);
      const bases = [...named.map((source) => resolve(base, source)), ...around];
      for (const [written, own] of groupBy(hits, ({ path }) => path)) {
        const found = findSource(written, bases, sourceOf);
        if (found === undefined) continue;
        const code = sourceOf(found)?.split('\n') ?? [];
        for (const { line, count } of own) {
          if (Number.isNaN(count) || NOT_CODE.test(code[line - 1] ?? '')) continue;
          const lines = hasRun.get(found) ?? new Map<number, boolean>();
          hasRun.set(found, lines.set(line, lines.get(line) || count > 0));
        }
      }
    }
  }
  const files = [...hasRun].map(([file, lines]) => {
    const those = (ran: boolean): number[] => [...lines.keys()].filter((line) => lines.get(line) === ran);
    return [fromRoot(root, file) ?? file, { ran: those(true), missed: those(false) }] as const;
  });
  return files.length > 0 ? Object.fromEntries(files) : null;
}

function parseFile(file: string, sourceOf: SourceOf): { hits: Hit[]; sources: string[] } {
  try {
    const text = statSync(file).isFile() ? readFileSync(file, 'utf8').trimStart() : '';
    if (text.startsWith('<')) return parseCobertura(text);
    if (text.startsWith('mode:')) return { hits: [...parseGoProfile(text)], sources: [] };
    return { hits: [...(text.startsWith('{') ? parseV8(text, sourceOf) : parseLcov(text))], sources: [] };
  } catch {
    // Coverage only informs, so a file that is missing or damaged leaves it unmeasured.
    return { hits: [], sources: [] };
  }
}

function findSource(named: string, bases: string[], sourceOf: SourceOf): string | undefined {
  const segments = named.split(/[\\/]/);
  // An import path is a module's name and then a path in it, and where the name ends is not marked.
  const paths = named.endsWith('.go')
    ? segments.map((_, start) => segments.slice(start).join('/'))
    : [segments.join('/')];
  return paths.flatMap((path) => bases.map((base) => resolve(base, path))).find((file) => sourceOf(file) !== undefined);
}
