// The files, functions and classes that a task's text names.
import { extname } from 'node:path';
import type { Definition } from '../../project/syntax/definitions.ts';
import { grammarOf } from '../../project/syntax/parse.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { type Excerpt, lineAt, overlapping } from './excerpts.ts';
import { COMMENT_LINE, isOwnSource } from './neighbours.ts';
import { flatMapAsync, type SourceFile, type Sources } from './sources.ts';

type Found = Definition & { file: SourceFile };

export interface Named {
  files: SourceFile[];
  definitions: Found[];
}

const LONGEST_TASK = 20_000;
const MOST_WORDS = 150;
const MOST_FILES = 30;
const MOST_NAMED = 6;
/** A name with more definitions than this does not say which is meant. */
const MOST_NAMESAKES = 2;
const LONGEST_TYPE = 80;
const LONGEST_HELPER = 60;
const WORD = /[A-Za-z_$][\w$]{1,80}/g;
const KEYWORDS = 'def class function func fn const var type struct enum trait interface'.split(' ');
/** In backticks, called, qualified, or spelt as no word of prose is. */
const AS_CODE = /`[^`\n]+`|[\w$]+\(|\w+(?:(?:\.|::|#)[A-Za-z_]\w*)+|\w*(?:_|[a-z][A-Z])\w*|(?<=[a-z] )[A-Z]\w+/g;

export async function namedBy(task: string, sources: Sources): Promise<Named> {
  // A very long word is data, and would make the patterns slow.
  const text = task.slice(0, LONGEST_TASK).replace(/https?:\S+|\S{300,}/g, ' ');
  const written = unique(text.match(/[\w./@-]+\.\w+/g) ?? []).slice(0, MOST_WORDS);
  const paths = written.map((name) => ({ name, matches: pathsEndingIn(name.replace(/^\.\//, ''), sources) }));
  const meant = paths.filter(({ matches }) => matches.length > 0 && matches.length <= MOST_NAMESAKES);
  const files = await sources.openAll(unique(meant.flatMap(({ matches }) => matches)).slice(0, MOST_NAMED));
  const prose = meant.reduce((rest, { name }) => rest.replaceAll(name, ' '), text);
  const wordsOf = (part: string): string[] => unique(part.match(WORD) ?? []).slice(0, MOST_WORDS);
  const words = wordsOf(prose);

  const sure = await defined(wordsOf((prose.match(AS_CODE) ?? []).join(' ')), { words, files, isCode: true }, sources);
  if (sure.length > 0) return { files, definitions: sure.slice(0, MOST_NAMED) };
  // A plain word may be a function's name by chance, so it counts only where nothing else is known.
  const plain = words.filter(({ length }) => length > 3);
  const guessed = await defined(plain, { words, files, isCode: false }, sources);
  return { files, definitions: guessed.filter(({ kind }) => kind === 'function').slice(0, MOST_NAMED / 2) };
}

function pathsEndingIn(name: string, sources: Sources): string[] {
  const all = sources.paths();
  return all.includes(name) ? [name] : all.filter((path) => path.endsWith(`/${name}`));
}

/** In the order of `names`. Of namesakes, those count that are in a file or a class which the task names too. */
async function defined(
  names: readonly string[],
  { words, files, isCode }: { words: readonly string[]; files: readonly SourceFile[]; isCode: boolean },
  sources: Sources,
): Promise<Found[]> {
  const extensions = unique(sources.paths().flatMap((path) => (grammarOf(path) ? extname(path) : [])));
  const phrases = names.flatMap((name) => KEYWORDS.map((keyword) => `${keyword} ${name}`));
  // A method has no keyword before it in most languages.
  const searches = [phrases, ...(isCode ? [names] : [])].map((wanted) => sources.mentioning(wanted, extensions));
  const paths = unique([...files.map(({ path }) => path), ...(await Promise.all(searches)).flat()]);
  const opened = await sources.openAll(paths.filter((path) => isOwnSource(sources, path)).slice(0, MOST_FILES));
  const all = await flatMapAsync(opened, async (file) => {
    const definitions = await file.definitions();
    return definitions
      .filter(({ kind, name }) => kind !== 'block' && names.includes(name))
      .map((one) => {
        const owners = overlapping(definitions, one).filter(({ depth }) => depth < one.depth);
        const receiver = /^func \(.*?(\w+)\)/.exec(file.lines[one.head - 1] ?? '')?.[1] ?? '';
        const isOwned = [receiver, ...owners.map(({ name }) => name)].some((name) => words.includes(name));
        return { ...one, file, hints: Number(isOwned) + Number(files.includes(file)) };
      });
  });
  const byName = groupBy(all, ({ name }) => name);
  return names.flatMap((name) => {
    const any = byName.get(name) ?? [];
    // A value with a function's name passes that function on.
    const namesakes = any.filter(({ kind }) => kind !== 'value' || any.every((other) => other.kind === 'value'));
    const likeliest = namesakes.filter(({ hints }) => namesakes.every((other) => other.hints <= hints));
    return likeliest.length <= MOST_NAMESAKES ? likeliest : [];
  });
}

/** Functions come first, and whole. A long class is shown by the first line of each member, unless one is named. */
export async function namedBodies({ definitions }: Named): Promise<Excerpt[]> {
  const ordered = definitions.toSorted((a, b) => Number(b.kind === 'function') - Number(a.kind === 'function'));
  return flatMapAsync(ordered, async ({ file, kind, start, head, end, depth }): Promise<Excerpt[]> => {
    const around = overlapping(await file.definitions(), { start, end });
    const heads = around.filter((one) => one.depth <= depth).map((one) => lineAt(file, one.head));
    if (kind === 'function' || end - start < LONGEST_TYPE) return [...heads, { file, start, end, whole: true }];
    const hasNamed = definitions.some((one) => one.file === file && one.head > head && one.end <= end);
    const members = around.filter((one) => !hasNamed && one.depth === depth + 1);
    return [...heads, ...members.map((one) => lineAt(file, one.head))];
  });
}

/** The short functions and values of their own files that the named functions use. A fault is often one call down. */
export async function helpersOf({ definitions }: Named): Promise<Excerpt[]> {
  const functions = definitions.filter(({ kind }) => kind === 'function');
  return flatMapAsync(functions, async ({ file, head, end }) => {
    const code = file.lines.slice(head, end).filter((line) => !COMMENT_LINE.test(line));
    const used = new Set(code.join('\n').match(/\.?[\w$]{2,80}\(?/g));
    // `names.join(` calls a method, and not the file's own `join`.
    const isUsed = ({ kind, name, depth, head: line }: Definition): boolean => {
      const isMethod = depth > 0 || file.lines[line - 1]?.startsWith('func (');
      return kind === 'value' ? used.has(name) : kind === 'function' && used.has(`${isMethod ? '.' : ''}${name}(`);
    };
    const short = (await file.definitions()).filter((one) => one.end - one.head < LONGEST_HELPER);
    return short
      .filter(isUsed)
      .filter(({ name }) => short.filter((other) => other.name === name).length === 1)
      .map((one) => ({ file, start: one.head, end: one.end, whole: true }));
  });
}
