// The test code that a stage would otherwise go and fetch.
import { posix } from 'node:path';
import { bestFits } from '../../evidence/sources/declarations.ts';
import { DIALECTS, type TestSyntax } from '../../evidence/sources/dialects.ts';
import type { Marks } from '../../project/hunks.ts';
import { grammarOf, readSyntax } from '../../project/syntax/parse.ts';
import type { LineRange, TestResult } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { literally } from '../../support/text.ts';
import { type Excerpt, enclosing, lineAt, overlapping, preamble } from './excerpts.ts';
import { sharedStart } from './neighbours.ts';
import { flatMapAsync, type SourceFile, type Sources } from './sources.ts';

const LONGEST_HELPER = 40;
const LONGEST_TEST = 100;
const MOST_TEST_FILES = 12;
const HELPER_NAME = /conftest|helper|util|fixture|support|setup|common|mock|__init__/i;

type WrittenTest = Pick<TestSyntax, 'title' | 'pattern' | 'suites'> & LineRange;

async function testsIn({ path, lines }: SourceFile): Promise<WrittenTest[]> {
  const grammar = grammarOf(path);
  const found =
    grammar &&
    (await readSyntax(grammar, lines.join('\n'), (root) =>
      DIALECTS[grammar].findTests(root).map(({ node, title, pattern, suites }) => {
        const [start, end] = [node.startPosition.row + 1, node.endPosition.row + 1];
        return { title, suites, ...(pattern && { pattern }), start, end };
      }),
    ));
  return found ?? [];
}

export async function testBodies(sources: Sources, tests: readonly TestResult[]): Promise<Excerpt[]> {
  const files = await sources.openAll(unique(tests.map(({ file }) => file)));
  const written = await Promise.all(files.map(async (file) => ({ file, declared: await testsIn(file) })));
  return flatMapAsync(tests, async (test) => {
    const { file, declared = [] } = written.find((one) => one.file.path === test.file) ?? {};
    if (file === undefined) return [];
    const [own] = bestFits(declared, test);
    const line = file.lines.findIndex((text, at) => at + 1 >= (own?.start ?? 0) && text.includes(test.title)) + 1;
    if (own === undefined) return line > 0 ? enclosing(lineAt(file, line)) : [];
    const place = await enclosing(lineAt(file, line > 0 && line <= own.end ? line : own.start));
    // Of a long table, the row that gave the result and the code that runs it are enough.
    const start = own.end - own.start < LONGEST_TEST ? own.start : own.end - LONGEST_HELPER / 2;
    return [{ file, start, end: own.end, whole: true }, ...place];
  });
}

function stem(path: string): string {
  return posix
    .basename(path)
    .replace(/\..*$/, '')
    .replace(/^test[_-]|[_-](test|spec)$|(Tests?|Spec)$/, '')
    .toLowerCase();
}

/** The likeliest first: one that is named for a module, else the nearest. */
function byLikeness(tests: readonly string[], modules: readonly string[]): string[] {
  const likeness = (path: string, module: string): number =>
    (module === path ? 2000 : stem(module) === stem(path) ? 1000 : 0) + sharedStart(module, path);
  return tests
    .filter((path) => !HELPER_NAME.test(path) || modules.some((module) => stem(module) === stem(path)))
    .map((path) => ({ path, score: Math.max(0, ...modules.map((one) => likeness(path, one))) }))
    .toSorted((a, b) => b.score - a.score)
    .map(({ path }) => path);
}

/** Of the test file that is most like the ones that this work needs. */
export async function nearestModel(sources: Sources, modules: readonly string[]): Promise<Excerpt[]> {
  return flatMapAsync(await sources.openAll(byLikeness(sources.testCode(), modules).slice(0, 1)), asModel);
}

/** The tests that use one of these names, the likeliest file's first. Rust has them in the modules themselves. */
export async function testsNaming(
  sources: Sources,
  names: readonly string[],
  modules: readonly string[],
): Promise<Excerpt[]> {
  if (names.length === 0) return [];
  const found = await sources.mentioning(names, unique(sources.testCode().map((path) => posix.extname(path))));
  const own = modules.filter((path) => sources.isOfTests(path) || path.endsWith('.rs'));
  const paths = [...own, ...found.filter((path) => sources.isOfTests(path))];
  const files = await sources.openAll(byLikeness(unique(paths), modules).slice(0, MOST_TEST_FILES));
  const patterns = names.map((name) => new RegExp(`(?<![\\w$])${literally(name)}(?![\\w$])`));
  const hitsIn = (text: string): number => patterns.filter((pattern) => pattern.test(text)).length;
  const scored = await flatMapAsync(files, async (file) => {
    const using = (await testsIn(file)).flatMap(({ start, end, suites }) => {
      const hits = hitsIn([...suites, ...file.lines.slice(start - 1, end)].join('\n'));
      return hits > 0 ? { file, start, end, hits } : [];
    });
    if (using.length > 0 || !sources.isOfTests(file.path)) return using;
    // A helper of the project may declare them, as in `check('name', cases)`.
    const start = file.lines.findLastIndex((text) => /^\s*[\w.]+\(/.test(text) && hitsIn(text) > 0) + 1;
    return start > 0 ? [{ file, start, end: start + LONGEST_HELPER / 2, hits: 0 }] : [];
  });
  return scored.toSorted((a, b) => b.hits - a.hits);
}

/** The head of this test's file, the test, and the file's end. */
export async function aroundTest({ file, start, end }: Excerpt): Promise<Excerpt[]> {
  const heads = overlapping(await file.definitions(), { start, end }).map(({ head }) => lineAt(file, head));
  const isShort = end - start < LONGEST_HELPER;
  const test = { file, start, end: isShort ? end : start + 10, whole: true };
  const tail = isShort ? [] : [{ file, start: end - LONGEST_HELPER / 2, end }];
  return [...(await preamble(file)), ...heads, test, ...tail, endOf(file)];
}

/** Enough of a test file to write another like it: its imports, its first test, and its end, where more can be added. */
export async function asModel(file: SourceFile): Promise<Excerpt[]> {
  return [...(await firstTest(file)), endOf(file)];
}

function endOf(file: SourceFile): Excerpt {
  return { file, start: file.lines.length - 3, end: file.lines.length };
}

/** A file's imports and its first test; with `marks`, the first that was added. */
export async function firstTest(file: SourceFile, marks?: Marks): Promise<Excerpt[]> {
  const tests = (await file.definitions()).filter(
    ({ kind, name }) => kind === 'block' || (kind === 'function' && /^test/i.test(name)),
  );
  const leaves = tests.filter((test) => overlapping(tests, test).every((other) => other.depth <= test.depth));
  const first = leaves.find(({ head }) => marks?.added.has(head) ?? true);
  const example = first ? await enclosing(lineAt(file, first.head), LONGEST_HELPER) : [];
  return [...(await preamble(file)), ...example];
}

/** These excerpts of tests, and then the helpers and fixtures that they use, in their own file or in one that it names. */
export async function withHelpers(sources: Sources, shown: readonly Excerpt[]): Promise<Excerpt[]> {
  const support = sources.testCode();
  const testFiles = unique(shown.map(({ file }) => file));
  const helpers = await flatMapAsync(testFiles, async (file) => {
    const text = shown.flatMap((excerpt) =>
      excerpt.file === file ? file.lines.slice(Math.max(0, excerpt.start - 1), excerpt.end) : [],
    );
    const used = new Set(text.join('\n').match(/[A-Za-z_$][\w$]{2,}/g));
    const imports = file.lines.filter((line) => /\b(import|require|from|mod|use)\b/.test(line)).join(' ');
    const words = new Set(imports.match(/[\w-]+/g));
    // By its whole name, or an import of price.js would be taken for one of price.test.js.
    const isImported = (name: string): boolean => (name.includes('.') ? imports.includes(name) : words.has(name));
    const reachable = support.filter(
      (path) => path !== file.path && (isImported(posix.parse(path).name) || isAmbient(path, file.path)),
    );
    const nearest = reachable.toSorted((a, b) => sharedStart(b, file.path) - sharedStart(a, file.path)).slice(0, 4);
    const files = [file, ...(await sources.openAll(nearest))];
    return flatMapAsync(files, (one) => definitionsUsed(one, used));
  });
  return [...shown, ...helpers];
}

/** Helpers that need no import: pytest's conftest files above a test, and the helper files of its Go package. */
function isAmbient(path: string, test: string): boolean {
  const folder = posix.dirname(path);
  if (path.endsWith('conftest.py')) return test.endsWith('.py') && (folder === '.' || test.startsWith(`${folder}/`));
  return path.endsWith('_test.go') && folder === posix.dirname(test) && HELPER_NAME.test(path);
}

async function definitionsUsed(file: SourceFile, used: ReadonlySet<string>): Promise<Excerpt[]> {
  const wanted = (await file.definitions()).filter(
    ({ depth, kind, name }) => depth === 0 && kind !== 'block' && used.has(name) && !/^test/i.test(name),
  );
  return wanted.map(({ start, head, end }) =>
    end - start < LONGEST_HELPER ? { file, start, end } : lineAt(file, head),
  );
}
