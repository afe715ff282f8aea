// Which files import this one? Read from the text, for JavaScript, Python, Go and the JVM's languages.
import { posix } from 'node:path';
import { isCode } from './files.ts';

const QUOTED = /\b(?:from|import|require)\s*\(?\s*(?:\w+ )?['"]([^'"\n]+)['"]|^\s+(?:[\w.]+ )?"([\w./-]+)"$/gm;
const DOTTED = /^\s*(?:from ([\w.]+) )?import (?:static )?(\([^)]*\)|[\w., ]+)/gm;
const STANDS_FOR_FOLDER = /(^|\/)(index\.\w+|__init__\.py)$|\.go$/;
const ENDING = /\.([cm]?[jt]sx?|json|vue|svelte|py|go|java|kt|scala)$/;
/** What an alias such as `@/` or `#` stands for is not known, so only the rest of the path can be compared. */
const ALIAS = /^(@[\w-]*\/|[~$#]\w*\/|#)/;

export interface Texts {
  /** The files that have one of these words. */
  mentioning(words: string[]): Promise<string[]>;
  read(path: string): Promise<string>;
}

export async function importersOf(path: string, tree: Texts): Promise<string[]> {
  const names = namesOf(path);
  // An index may be imported as `..`, with no name at all.
  const words = [
    ...names.map((name) => posix.basename(name)),
    ...(/(^|\/)index\./.test(path) ? ["..'", '.."', "../'", '../"'] : []),
  ];
  const importers: string[] = [];
  for (const other of (await tree.mentioning(words)).filter((one) => one !== path && isCode(one))) {
    const specifiers = specifiersIn(other, await tree.read(other));
    if (specifiers.some((specifier) => names.some((name) => means(specifier, other, name)))) importers.push(other);
  }
  return importers;
}

/** Those of `candidates` that a file imports. */
export function importedBy(file: string, text: string, candidates: readonly string[]): string[] {
  const specifiers = specifiersIn(file, text);
  const words = new Set(specifiers.map((specifier) => posix.basename(posix.join(posix.dirname(file), specifier))));
  const isImported = (name: string): boolean =>
    words.has(posix.basename(name)) && specifiers.some((specifier) => means(specifier, file, name));
  return candidates.filter((path) => namesOf(path).some(isImported));
}

function namesOf(path: string): string[] {
  return [path.replace(ENDING, ''), ...(STANDS_FOR_FOLDER.test(path) ? [posix.dirname(path)] : [])];
}

/** All are written as paths: `from ..a import b` gives `../a` and `../a/b`. */
function specifiersIn(file: string, text: string): string[] {
  if (!/\.(py|java|kt|scala)$/.test(file))
    return [...text.matchAll(QUOTED)].map(([, inline, listed]) => (inline ?? listed ?? '').replace(ENDING, ''));
  return [...text.matchAll(DOTTED)].flatMap(([, from, list = '']) => {
    const listed = list.replace(/\bas \w+/g, '').match(/[\w.]+/g) ?? [];
    const modules = from === undefined ? listed : [from, ...listed.map((name) => from.replace(/\b$/, '.') + name)];
    return modules.map(dottedAsPath);
  });
}

function dottedAsPath(module: string): string {
  const dots = module.search(/[^.]|$/);
  const start = dots === 0 ? '' : `./${'../'.repeat(dots - 1)}`;
  return start + module.slice(dots).replaceAll('.', '/');
}

/** `name` is a path without its ending. */
function means(specifier: string, importer: string, name: string): boolean {
  const beside = posix.join(posix.dirname(importer), specifier).replace(/\/$/, '');
  if (specifier.startsWith('.')) return beside === name;
  if (importer.endsWith('.go')) return specifier.endsWith(`/${name}`);
  const rest = specifier.replace(ALIAS, '');
  // One word, such as `utils`, could be the name of any number of files.
  return rest.includes('/') ? `/${name}`.endsWith(`/${rest}`) : [beside, rest, `src/${rest}`].includes(name);
}
