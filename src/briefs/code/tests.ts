// The test code that a stage would otherwise go and fetch.
import { posix } from 'node:path';
import type { Marks } from '../../project/hunks.ts';
import { nameParts, type TestResult } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { type Excerpt, enclosing, lineAt, overlapping, preamble } from './excerpts.ts';
import { sharedStart } from './neighbours.ts';
import { flatMapAsync, type SourceFile, type Sources } from './sources.ts';

const LONGEST_HELPER = 40;
const HELPER_NAME = /conftest|helper|util|fixture|support|setup|common|mock|__init__/i;

export async function testBodies(sources: Sources, tests: readonly TestResult[]): Promise<Excerpt[]> {
  return flatMapAsync(tests, async (test) => {
    const file = await sources.open(test.file);
    if (file === undefined) return [];
    // A parametrised case or a subtest is found by the function that holds it.
    const names = [test.title, test.title.replace(/(\[.*\]|\/.*)$/s, ''), ...nameParts(test.name).toReversed()];
    const definitions = await file.definitions();
    const defined = names.flatMap((name) => definitions.find((definition) => definition.name === name)?.head ?? [])[0];
    const line = defined ?? file.lines.findIndex((text) => text.includes(test.title)) + 1;
    return line > 0 ? enclosing(lineAt(file, line)) : [];
  });
}

function stem(path: string): string {
  return posix
    .basename(path)
    .replace(/\..*$/, '')
    .replace(/^test[_-]|[_-](test|spec)$|(Tests?|Spec)$/, '')
    .toLowerCase();
}

/** The test file that is most like the ones that this work needs: one that is named for a module, else the nearest. */
export async function neighbouringTest(sources: Sources, modules: readonly string[]): Promise<SourceFile | undefined> {
  const tests = sources.testCode().filter((path) => !HELPER_NAME.test(path));
  const likeness = (path: string, module: string): number =>
    (module === path ? 2000 : stem(module) === stem(path) ? 1000 : 0) + sharedStart(module, path);
  const scored = tests.map((path) => ({ path, score: Math.max(0, ...modules.map((one) => likeness(path, one))) }));
  const [best] = scored.toSorted((a, b) => b.score - a.score);
  return best && sources.open(best.path);
}

/** Enough of a test file to write another like it: its imports, its first test, and its end, where more can be added. */
export async function asModel(file: SourceFile): Promise<Excerpt[]> {
  return [...(await firstTest(file)), { file, start: file.lines.length - 3, end: file.lines.length }];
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
