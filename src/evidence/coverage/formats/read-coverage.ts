import { readFileSync, statSync } from 'node:fs';
import { dirname, isAbsolute, join, relative, resolve, sep } from 'node:path';
import { textIn } from '../../../project/manifests/project-files.ts';
import { namesIn } from '../../../project/paths.ts';
import { parseCobertura } from './cobertura.ts';
import { parseGoProfile } from './go-profile.ts';
import { addHits, type Hits } from './hits.ts';
import { parseLcov } from './lcov.ts';
import { parseV8 } from './v8.ts';

// V8 and Go measure stretches of text, which take in blank lines, comments and closing brackets.
const NOT_CODE = /^\s*([)\]};,]*\s*(\/\/.*)?|\/\*(?!.*\*\/\s*\S).*|\*(\s.*|\/)?)\s*$/;

/**
 * Adds up coverage files, and folders of them, in any of the known formats. Paths are from `root`; files outside it
 * are left out. Null where nothing could be read.
 */
export function readCoverage(sources: readonly { file: string; base: string }[], root: string): Hits | null {
  const total: Hits = new Map();
  const texts = new Map<string, string>();
  const sourceOf = (file: string): string | undefined => {
    const path = relative(root, file);
    if (isAbsolute(path) || /^\.\.[\\/]|(^|[\\/])(node_modules|site-packages)[\\/]/.test(path)) return undefined;
    if (!texts.has(file)) texts.set(file, textIn(file, ''));
    return texts.get(file) || undefined;
  };

  for (const { file, base } of sources) {
    for (const each of [file, ...namesIn(file).map((name) => join(file, name))]) {
      const { hits, bases } = parseFile(each, base, sourceOf);
      for (const [named, lines] of hits) {
        const found = findSource(named, [...bases, ...foldersUpTo(base, root)], sourceOf);
        if (found === undefined) continue;
        const path = relative(root, found).replaceAll(sep, '/');
        const code = sourceOf(found)?.split('\n') ?? [];
        for (const [line, count] of lines) {
          if (!NOT_CODE.test(code[line - 1] ?? '')) addHits(total, path, line, count);
        }
      }
    }
  }
  return total.size > 0 ? total : null;
}

type SourceOf = (file: string) => string | undefined;

function parseFile(file: string, base: string, sourceOf: SourceOf): { hits: Hits; bases: string[] } {
  try {
    const text = statSync(file).isFile() ? readFileSync(file, 'utf8').trimStart() : '';
    if (text.startsWith('mode:')) return { hits: parseGoProfile(text), bases: [] };
    if (text.startsWith('{')) return { hits: parseV8(text, sourceOf), bases: [] };
    if (!text.startsWith('<')) return { hits: parseLcov(text), bases: [] };
    const { hits, sources } = parseCobertura(text);
    return { hits, bases: sources.map((source) => resolve(base, source)) };
  } catch {
    // Coverage only informs, so a file that is missing or damaged leaves it unmeasured.
    return { hits: new Map(), bases: [] };
  }
}

function foldersUpTo(folder: string, root: string): string[] {
  return folder === root || folder === dirname(folder) ? [root] : [folder, ...foldersUpTo(dirname(folder), root)];
}

function findSource(named: string, bases: string[], sourceOf: SourceOf): string | undefined {
  const segments = named.split(/[\\/]/);
  // An import path is a module's name and then a path in it, and where the name ends is not marked.
  const paths = named.endsWith('.go')
    ? segments.map((_, start) => segments.slice(start).join('/'))
    : [segments.join('/')];
  return paths.flatMap((path) => bases.map((base) => resolve(base, path))).find((file) => sourceOf(file) !== undefined);
}
