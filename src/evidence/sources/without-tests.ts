// Takes tests out of a file's text, with what only they needed. Whatever is unsure stays.
import { ancestors, canonical, firstLineOf, parts } from '../../project/syntax/nodes.ts';
import { grammarOf, loadReader, type SyntaxNode } from '../../project/syntax/parse.ts';
import { type TestResult, testId } from '../../protocol/evidence.ts';
import { memoized } from '../../support/calls.ts';
import { surplus } from '../../support/collections.ts';
import { findUses, isStatement, type Piece, piecesOf } from './bindings.ts';
import { cutOut } from './cuts.ts';
import { bestFits } from './declarations.ts';
import { contains, type Definitions, findDefinitions, usedBy } from './definitions.ts';
import { DIALECTS, type Dialect, type TestSyntax } from './dialects.ts';
import { type Row, tableRowsOf } from './table-rows.ts';

interface Results {
  unwanted: readonly TestResult[];
  kept: readonly TestResult[];
}

interface Parsed {
  root: SyntaxNode;
  tests: (TestSyntax & { rows: Row[] })[];
  pieces: Piece[];
  definitions: Definitions;
}

const LEAST_LIKENESS = 0.3;

type Keyed = { node: SyntaxNode; kind: string; key: string };
type IsNew = (node: SyntaxNode) => boolean;

/** `text` is null where the file was made for those tests alone. `removed` are the ids of the results that went. */
export async function withoutTests(
  file: { path: string; text: string; earlier: string | null },
  tests: Results,
): Promise<{ text: string | null; removed: string[] }> {
  const untouched = { text: file.text, removed: [] };
  const grammar = grammarOf(file.path);
  if (grammar === null) return untouched;
  const [read, dialect] = [await loadReader(grammar), DIALECTS[grammar]];
  const [, mark = '', text = ''] = /^(\uFEFF?)(.*)$/s.exec(file.text) ?? [];
  const earlier = file.earlier ?? '';

  const edit = (now: Parsed, old: Parsed): { text: string | null; removed: string[] } | null => {
    const isNew = newSince(old, now);
    const { cuts, gone } = testsToCut(now, tests, isNew);
    const removed = gone.map(testId);
    if (now.root.hasError || removed.length === 0) return null;
    const isAll = now.tests.every(({ node }) => isWithin(cuts, node)) && gone.length === tests.unwanted.length;
    if (file.earlier === null && isAll && tests.kept.length === 0) return { text: null, removed };
    const left = [...tests.kept, ...tests.unwanted.filter((result) => !gone.includes(result))];
    const rest = cutOut(text, now.root, withOrphans(now, cuts, left, isNew), earlier);
    return read(rest, (root) => {
      // The grammar of Python lets a block be empty.
      if (root.hasError || root.descendantsOfType('block').some((block) => block.text === '')) return null;
      const isAsBefore = file.earlier !== null && codeOf(root, dialect) === codeOf(old.root, dialect);
      return { text: isAsBefore ? earlier : mark + withImportsAsBefore(rest, root, old.root, dialect), removed };
    });
  };
  return read(earlier, (old) => read(text, (now) => edit(parse(now, dialect), parse(old, dialect)))) ?? untouched;
}

function parse(root: SyntaxNode, dialect: Dialect): Parsed {
  const definitions = findDefinitions(root);
  const tests = dialect.findTests(root).map((test) => ({ ...test, rows: tableRowsOf(test, definitions) }));
  return { root, tests, pieces: piecesOf(root), definitions };
}

const isWithin = (cuts: readonly SyntaxNode[], node: SyntaxNode): boolean => cuts.some((cut) => contains(cut, node));
const wordsOf = (node: SyntaxNode): string[] => node.text.match(/[\w$*]+/g) ?? [];

/** What is most like something that the file has lost may be that, renamed or edited, and so is not new. */
function newSince(old: Parsed, now: Parsed): IsNew {
  const [before, after] = [keysOf(old), keysOf(now)];
  const [had, has] = [new Set(before.map(({ key }) => key)), new Set(after.map(({ key }) => key))];
  const added = after.filter(({ key }) => !had.has(key));
  const heirs = before
    .filter(({ key }) => !has.has(key))
    .flatMap((lost) => {
      const peers = added.filter(({ kind }) => kind === lost.kind);
      const scores = peers.map(({ node }) => likeness(lost.node, node));
      const best = Math.max(LEAST_LIKENESS, ...scores);
      return peers.filter((_, at) => scores[at] === best);
    });
  const known = new Set([...after.filter(({ key }) => had.has(key)), ...heirs].map(({ node }) => node.id));
  return (node) => !known.has(node.id);
}

function likeness(one: SyntaxNode, other: SyntaxNode): number {
  const [words, others] = [wordsOf(one), wordsOf(other)];
  const unshared = surplus(words, others, String).length + surplus(others, words, String).length;
  return 1 - unshared / (words.length + others.length || 1);
}

function keysOf({ tests, pieces }: Parsed): Keyed[] {
  const keyed = (node: SyntaxNode, kind: string, key: unknown): Keyed => ({
    node,
    kind,
    key: JSON.stringify([kind, key]),
  });
  const labels = new Map(pieces.map(({ node, names }) => [node.id, names.join() || firstLineOf(node)]));
  const place = (node: SyntaxNode): unknown[] =>
    ancestors(node)
      .filter(isStatement)
      .map(({ id }) => labels.get(id));
  return [
    ...tests.map(({ node, suites, title }) => keyed(node, 'test', [suites, title])),
    ...tests.flatMap(({ rows, title }) => rows.map(({ node }) => keyed(node, 'row', [title, canonical(node)]))),
    ...pieces.flatMap(({ node, names }) =>
      // An import or a pattern is known by each of its names, as its first line changes with them.
      names.length > 0
        ? names.map((name) => keyed(node, `name ${name}`, isStatement(node) ? place(node) : place(node).slice(0, -1)))
        : keyed(node, `line ${firstLineOf(node)}`, place(node)),
    ),
  ];
}

/** The declarations and rows that are new and give only unwanted results, and those results. */
function testsToCut(
  { tests, definitions }: Parsed,
  { unwanted, kept }: Results,
  isNew: IsNew,
): { cuts: SyntaxNode[]; gone: TestResult[] } {
  const givers = new Map([...unwanted, ...kept].map((result) => [result, bestFits(tests, result)]));
  const resultsOf = (test: TestSyntax): TestResult[] =>
    [...givers].flatMap(([result, fits]) => (fits.some((fit) => fit === test) ? result : []));
  const isFree = (result: TestResult): boolean => unwanted.includes(result) && givers.get(result)?.length === 1;
  const isSpare = (test: TestSyntax): boolean =>
    resultsOf(test).length > 0 && resultsOf(test).every(isFree) && isNew(test.node) && isPlain(test);
  const whole = tests
    .filter(isSpare)
    .flatMap(({ node }) => [...ancestors(node), node].findLast(isStatement) ?? [])
    .filter((statement) => tests.every((test) => !contains(statement, test.node) || isSpare(test)));

  const staying = tests.filter(({ node }) => !isWithin(whole, node));
  const neededBy = memoized((test: TestSyntax) => usedBy([test.node], definitions));
  const given = (test: (typeof tests)[number], row: SyntaxNode): TestResult[] =>
    resultsOf(test).filter((result) => test.rows.some(({ node, fits }) => node.id === row.id && fits(result)));
  const rows = staying
    .filter((test) => resultsOf(test).some(isFree))
    .flatMap((test) => test.rows.filter(({ node }) => isNew(node)))
    .flatMap(({ node }) => {
      // A table may serve several tests, and each must be able to do without the row.
      const users = staying.filter(
        (test) => test.rows.some((row) => row.node.id === node.id) || isWithin(neededBy(test), node),
      );
      const isSure = users.every((test) => {
        const isOwn = (result: TestResult): boolean => test.rows.filter(({ fits }) => fits(result)).length === 1;
        return given(test, node).length > 0 && given(test, node).every((result) => isFree(result) && isOwn(result));
      });
      return isSure ? { node, results: users.flatMap((test) => given(test, node)) } : [];
    });
  const rowNodes = rows.map(({ node }) => node);
  const spareRows = rows.filter(({ node }) => !parts(node.parent).every((row) => isWithin(rowNodes, row)));
  const gone = new Set([
    ...tests.filter((test) => !staying.includes(test)).flatMap(resultsOf),
    ...spareRows.flatMap(({ results }) => results),
  ]);
  return { cuts: [...whole, ...spareRows.map(({ node }) => node)], gone: unwanted.filter((one) => gone.has(one)) };
}

/** Not one that a helper declares for its callers, nor a call such as `test.expect(200, done)` that only looks like one. */
function isPlain({ node, body, pattern }: TestSyntax): boolean {
  const isInHelper = ancestors(node).some(
    ({ type }) => type === 'function_declaration' || type === 'variable_declarator',
  );
  return !isInHelper && !(pattern?.test('') && body?.type === 'identifier');
}

/** The cuts, and what is new and was there only for them: emptied suites and loops, helpers, values and imports. */
function withOrphans(
  { root, tests, pieces }: Parsed,
  first: readonly SyntaxNode[],
  left: readonly TestResult[],
  isNew: IsNew,
): SyntaxNode[] {
  const usesOf = findUses(root, pieces);
  // A suite may give results that are not written in it: inherited ones, or those of a macro or a helper.
  const unplaced = left.filter((result) =>
    bestFits(tests, result).every(({ suites }) => !suites.every((suite) => result.name.includes(suite))),
  );
  const candidates = pieces
    .filter(({ node }) => isNew(node))
    .map((piece) => ({ ...piece, uses: usesOf(piece), held: tests.filter(({ node }) => contains(piece.node, node)) }));
  const cuts = [...first];
  const isCut = (node: SyntaxNode): boolean => isWithin(cuts, node);
  const isOrphan = ({ node, names, uses, held }: (typeof candidates)[number]): boolean => {
    if (isCut(node) || !uses.every(isCut)) return false;
    if (held.length === 0)
      return uses.length > 0 && names.every((name) => uses.some(({ text }) => text.includes(name)));
    const suites = held.flatMap((test) => test.suites).filter((suite) => node.text.includes(suite));
    const givesMore = unplaced.some(({ name }) => suites.some((suite) => name.includes(suite)));
    return held.every((test) => isCut(test.node)) && !givesMore;
  };
  for (let found = candidates.filter(isOrphan); found.length > 0; found = candidates.filter(isOrphan))
    cuts.push(...found.map(({ node }) => node));
  return cuts;
}

/** Imports apart, since code that is as it was needs those that it had. */
function codeOf(node: SyntaxNode, dialect: Dialect): string {
  if (node.parent && dialect.isImport(node)) return '';
  const holdsImports = /^(program|module|source_file|mod_item|declaration_list)$/.test(node.type);
  if (!holdsImports) return canonical(node);
  return parts(node).reduce((code, part) => code + codeOf(part, dialect), '');
}

/** An import that grew has often been laid out anew. With its old names, it gets its old layout. */
function withImportsAsBefore(text: string, root: SyntaxNode, old: SyntaxNode, dialect: Dialect): string {
  const importsOf = (top: SyntaxNode): SyntaxNode[] =>
    [...parts(top), ...top.descendantsOfType('declaration_list').flatMap(parts)].filter((node) =>
      dialect.isImport(node),
    );
  const before = new Map(importsOf(old).map((node) => [wordsOf(node).join(), node.text]));
  const edits = importsOf(root).toSorted((a, b) => b.startIndex - a.startIndex);
  return edits.reduce((all, node) => {
    const written = before.get(wordsOf(node).join()) ?? node.text.replace(/::\{\s*(?!self\b)([\w:]+),?\s*\}/g, '::$1');
    return all.slice(0, node.startIndex) + written + all.slice(node.endIndex);
  }, text);
}
