import {
  type Alias,
  type Document,
  isAlias,
  isMap,
  isScalar,
  isSeq,
  Lexer,
  LineCounter,
  type ParsedNode,
  Parser,
  parseAllDocuments,
  type Scalar,
  visit,
  type YAMLError,
  type YAMLMap,
} from 'yaml';
import { type FilePlace, type Problems, quote } from './problems.ts';

/** A YAML value that knows where it stands. Every scalar is text: its reader decides what `2` or `yes` means. */
export type Value = FilePlace & {
  /** The key that it stands under, for messages. */
  label: string;
} & (
    | { kind: 'empty' }
    | { kind: 'text'; text: string; quoted: boolean }
    | { kind: 'list'; items: Value[] }
    | { kind: 'map'; entries: Entry[] }
  );

interface Entry {
  key: string;
  place: FilePlace;
  value: Value;
}

type PlaceFinder = (offset: number) => FilePlace;

// Counted with aliases expanded, which is what stops an alias bomb or a loop.
const MOST_VALUES = 20_000;
const DEEPEST = 64;

const QUOTE_IT = 'Put the whole value between single quotes.';
const ADVICE: Partial<Record<YAMLError['code'], string>> = {
  BAD_DQ_ESCAPE: 'Between double quotes a backslash is special: write / in paths, or use single quotes.',
  BAD_INDENT: 'Check the indentation, and that each bracket is closed.',
  BAD_SCALAR_START: QUOTE_IT,
  BLOCK_AS_IMPLICIT_KEY: 'Line up the keys of one block, and put a value that contains ": " between single quotes.',
  MULTILINE_IMPLICIT_KEY: 'Write each line as "key: value", with a space after the colon.',
};

/** The tree of a YAML text; undefined where it cannot be parsed, which is then among the problems. */
export function parseYaml(text: string, file: string, problems: Problems): Value | undefined {
  // Text copied from a web page is often indented with no-break spaces.
  const source = text.replace(/[\u00a0\u202f]/g, ' ');
  const placeAt = placesIn(source, file, problems);
  if (nestsTooDeep(source, placeAt)) return undefined;
  const documents = [...parseAllDocuments(source, { schema: 'failsafe', prettyErrors: false, uniqueKeys: false })];

  const errors = documents.flatMap((document) => document.errors);
  if (errors[0] !== undefined) {
    // One slip makes the parser stumble over all that follows, so only the first error is worth reading.
    const tab = source.search(/^ *\t[ \t]*[^\s#]/m);
    if (tab !== -1) return placeAt(tab).reject('this line is indented with a tab, which YAML forbids. Use spaces.');
    const fence = source.search(/^```/m);
    if (fence !== -1) return placeAt(fence).reject('this is a Markdown code fence, not YAML. Remove the ``` lines.');
    const { pos, message, code } = errors[0];
    return placeAt(pos[0]).reject(`not valid YAML: ${message}. ${ADVICE[code] ?? ''}`);
  }

  const [document, second] = documents.filter(({ contents }) => !isEmpty(contents));
  if (second !== undefined) return placeAt(second.range[0]).reject('a second YAML document starts here. Remove "---".');
  if (document === undefined) return { ...problems.at(file, 1, 1), label: 'the file', kind: 'empty' };
  try {
    return new TreeBuilder(document, placeAt).build(document.contents, 'the file', placeAt(0), 0);
  } catch (error) {
    if (!(error instanceof RangeError)) throw error;
    return placeAt(0).reject(
      `expected at most ${MOST_VALUES} values, ${DEEPEST} levels deep, with aliases (*name) expanded. Write it out plainly.`,
    );
  }
}

/** Gives the place of an offset in `text`. */
export function placesIn(text: string, file: string, problems: Problems): PlaceFinder {
  const lines = new LineCounter();
  for (const { index } of text.matchAll(/^|(?<=\n)/g)) lines.addNewLine(index);
  return (offset) => {
    const { line, col } = lines.linePos(offset);
    return problems.at(file, line, col);
  };
}

export function valueAt(block: Value | undefined, key: string): Value | undefined {
  return block?.kind === 'map' ? block.entries.find((entry) => entry.key === key)?.value : undefined;
}

/**
 * Whether YAML or JSON nests too deep, which is then a problem. The library builds a document by recursion, and
 * running out of stack there can end the process, so this looks first with its parser alone, which does not recurse.
 */
export function nestsTooDeep(text: string, placeAt: PlaceFinder): boolean {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > DEEPEST) {
      placeAt(parser.offset).reject(`expected at most ${DEEPEST} levels of nesting. Check the brackets.`);
      return true;
    }
  }
  return false;
}

function isEmpty(node: ParsedNode | null): boolean {
  return node === null || (isScalar(node) && node.type === 'PLAIN' && /^(~|null|)$/i.test(node.source));
}

/** Word processors and chat windows curl quotes, and YAML would take those for part of the value. */
function scalarText(node: Scalar.Parsed): { text: string; quoted: boolean } {
  const curled = node.type === 'PLAIN' ? /^(?:[“”„](.*)[“”]|[‘’‚](.*)[‘’])$/s.exec(node.source) : null;
  const text = curled?.[1] ?? curled?.[2] ?? node.source;
  return { text: text.trim(), quoted: curled !== null || node.type !== 'PLAIN' };
}

class TreeBuilder {
  readonly #placeAt: PlaceFinder;
  readonly #targets = new Map<Alias, ParsedNode | undefined>();
  #values = 0;

  constructor(document: Document.Parsed, placeAt: PlaceFinder) {
    this.#placeAt = placeAt;
    // In one pass: the library's own lookup walks the document again for each alias.
    const anchors = new Map<string, ParsedNode>();
    visit(document, {
      Node: (_, node) => {
        if (isAlias(node)) this.#targets.set(node, anchors.get(node.source));
        else if (node.anchor !== undefined) anchors.set(node.anchor, node as ParsedNode);
      },
    });
  }

  build(node: ParsedNode | null, label: string, parent: FilePlace, depth: number): Value {
    this.#values += 1;
    if (this.#values > MOST_VALUES || depth > DEEPEST) throw new RangeError('The YAML is too large.');
    const base = { ...(node === null ? parent : this.#placeAt(node.range[0])), label };

    if (isAlias(node)) {
      const target = this.#targets.get(node);
      if (target !== undefined) return this.build(target, label, base, depth + 1);
      // No anchor has this name, so it is an unquoted glob, such as *.ts.
      return { ...base, kind: 'text', text: `*${node.source}`, quoted: false };
    }
    // YAML would drop the "!" of `! grep TODO`, and so turn the check around.
    if (node?.tag?.startsWith('!')) base.reject(`${label}: a value cannot start with a bare "!". ${QUOTE_IT}`);
    if (isMap(node)) return { ...base, kind: 'map', entries: this.#entries(node, base, depth) };
    if (isSeq(node)) {
      return { ...base, kind: 'list', items: node.items.map((item) => this.build(item, label, base, depth + 1)) };
    }
    return node === null || isEmpty(node) ? { ...base, kind: 'empty' } : { ...base, kind: 'text', ...scalarText(node) };
  }

  #entries(map: YAMLMap.Parsed, parent: FilePlace, depth: number): Entry[] {
    const own = new Map<string, Entry>();
    const merged: Entry[] = [];
    for (const pair of map.items) {
      const place = this.build(pair.key, 'a key', parent, depth + 1);
      const key = place.kind === 'text' ? place.text : '';
      const value = this.build(pair.value, key, place, depth + 1);
      const earlier = own.get(key);
      if (place.kind !== 'text') place.reject('expected a name before the colon.');
      else if (key === '<<') merged.push(...mergedEntries(value));
      else if (earlier === undefined) own.set(key, { key, place, value });
      else place.reject(`${quote(key)} is given twice, here and on line ${earlier.place.line}. Keep one.`);
    }
    for (const entry of merged) if (!own.has(entry.key)) own.set(entry.key, entry);
    return [...own.values()];
  }
}

function mergedEntries(value: Value): Entry[] {
  if (value.kind === 'list') return value.items.flatMap(mergedEntries);
  if (value.kind === 'map') return value.entries;
  return value.reject('<<: expected the alias of a block of keys, such as *defaults.') ?? [];
}
