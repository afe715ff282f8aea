// Which files may import which. Unlike `resolveImport` it errs towards too many, since a search path may lead anywhere.
import { posix } from 'node:path';
import { isCode } from '../files.ts';
import { destinationOf } from './resolve.ts';
import { type ModuleTree, stemOf } from './sources.ts';

const IMPORT_LINE = /^.*\b(?:import|from|require)\b.*$|^\s+(?:[\w.]+ )?["'][\w@./-]+["'],?$|^\s+\w+( as \w+)?,?$/gm;
const STANDS_FOR_FOLDER = /(^|\/)(index\.\w+|__init__\.py)$|\.go$/;

/** The words of the lines that may import. Far quicker to get than the imports themselves. */
export function importedWords(text: string): Set<string> {
  return new Set(text.match(IMPORT_LINE)?.flatMap((line) => line.match(/[\w-]+/g) ?? []));
}

/** The paths by which an import may name a file. */
export function importNames(path: string): string[] {
  return [stemOf(path), ...(STANDS_FOR_FOLDER.test(path) ? [posix.dirname(path)] : [])];
}

export async function importersOf(path: string, tree: ModuleTree): Promise<string[]> {
  const words = importNames(path).map((name) => posix.basename(name));
  // An index may be imported as `..`, with no name at all.
  const dots = /(^|\/)index\./.test(path) ? ["..'", '.."', "../'", '../"'] : [];
  const importers: string[] = [];
  for (const other of (await tree.mentioning([...words, ...dots])).filter((one) => one !== path && isCode(one))) {
    const text = await tree.read(other);
    const named = importedWords(text);
    const mayImport = words.some((word) => named.has(word)) || dots.some((one) => text.includes(one));
    if (mayImport && (await importedBy(other, [path], tree)).length > 0) importers.push(other);
  }
  return importers;
}

/** Those of `candidates` that a file imports. */
export async function importedBy(file: string, candidates: readonly string[], tree: ModuleTree): Promise<string[]> {
  const specifiers = (await tree.module(file)).imports.map(({ specifier }) => specifier);
  const targets = await Promise.all(specifiers.map((specifier) => destinationOf(file, specifier, tree)));
  const files = new Set(targets.flatMap((target) => target.files));
  // One word, such as `utils`, could be the name of any number of files.
  const endings = specifiers
    .filter((specifier) => !specifier.startsWith('.'))
    .map((one) =>
      /\.(py|java|kt|scala)$/.test(file) ? one.replaceAll('.', '/') : stemOf(one.replace(/^\W[\w-]*\//, '')),
    )
    .filter((ending) => ending.includes('/'));
  return candidates.filter(
    (path) =>
      files.has(path) ||
      (path.endsWith('.go') && specifiers.some((one) => one.endsWith(`/${posix.dirname(path)}`))) ||
      endings.some(
        (ending) => path.includes(ending) && importNames(`/${path}`).some((name) => name.endsWith(`/${ending}`)),
      ),
  );
}
