// Finds out what `kindOf` needs to know of a changed file, from the two trees and the results of the tests.
import { posix } from 'node:path';
import { type FileFacts, isCode, isOfTests, kindOf, mayServeSource } from '../../project/files.ts';
import { textIn } from '../../project/manifests.ts';
import { importersOf } from '../../project/modules/importers.ts';
import type { ModuleTree } from '../../project/modules/sources.ts';
import { grammarOf } from '../../project/syntax/parse.ts';
import type { FileChange, FileKind, FileRules } from '../../protocol/tree.ts';
import { outlineOf } from './outline.ts';

export interface KindSources {
  before: ModuleTree;
  after: ModuleTree;
  /** The files that a runner gave results for, whatever their names. */
  ranAsTests: ReadonlySet<string>;
  rules: FileRules | undefined;
}

export interface KnownFile extends FileChange {
  kind: FileKind;
  /** A new file that a runner's config loads before the tests. */
  isPreloaded: boolean;
}

const PRELOADS =
  /(?:setupFiles\w*|globalSetup)['"]?\s*:\s*(?:\[[^\]]*\]|\S+)|(?:--require|--import|--file| -r)(?<="test[\w:]*"\s*:.*)[= ]\S+/g;
const ASSERTS = /\b(assert|expect\(|testing\.TB?\b)/;
/** Bounds the search from a file up to the tests. Past it, the file is what its path says. */
const MOST_FILES_FOLLOWED = 60;

const EXAMPLES = 3;
const NOT_ITS_OWN =
  /(^|\/)(node_modules|vendor|third[_-]party|\.?venv|examples?|samples?|templates?|(__)?fixtures(__)?|testdata)\//;
/** A name is not enough: frameworks leave empty test files in a new project, and people a `test.py` to try things in. */
const DECLARES_A_TEST =
  /^[ \t]*(?:(?:Deno\.)?(?:it|test|describe)(?:\.\w+)? ?[('"]|(?:async |public )?(?:def|func|function) test|@Test|#\[(?:\w+::)?test|\[(?:Fact|Test)|TEST(?:_\w+)?\()/im;

export async function withKinds(changes: readonly FileChange[], setting: KindSources): Promise<KnownFile[]> {
  const isNamedByRunner = await preloads(changes, setting.after);
  const known: KnownFile[] = [];
  for (const change of changes) {
    const { path, before } = change;
    const isPreloaded = before === null && isCode(path) && isNamedByRunner(path);
    const facts: FileFacts = {
      rules: setting.rules,
      isPreloaded,
      hasResults: setting.ranAsTests.has(path),
      holdsTests: await holdsTests(path, setting),
      asserts: isCode(path) && ASSERTS.test(await setting.before.read(path)),
    };
    const isInDoubt = !facts.holdsTests && mayServeSource(path, kindOf(path, facts));
    const kind = kindOf(path, { ...facts, servesSource: isInDoubt && (await servesSource(path, setting)) });
    known.push({ ...change, kind, isPreloaded });
  }
  return known;
}

/** A new set-up file may go by any name, where a runner's config names it. */
async function preloads(changes: readonly FileChange[], tree: ModuleTree): Promise<(path: string) => boolean> {
  const lists: string[] = [];
  for (const { path } of changes.filter((change) => kindOf(change.path) === 'config')) {
    const text = await tree.read(path);
    lists.push(...(path.includes('.mocharc') ? [text] : (text.match(PRELOADS) ?? [])));
  }
  const named = lists.flatMap((list) => list.split(/[^\w./-]+/));
  return (path) =>
    named.some((name) => posix.basename(name) === posix.basename(path) || name === `./${path.replace(/\.\w+$/, '')}`);
}

/** Undefined where that cannot be read, or would make no difference. Tests among a file's source do not count. */
async function holdsTests(path: string, { before, after, ranAsTests }: KindSources): Promise<boolean | undefined> {
  if (grammarOf(path) === null || !(ranAsTests.has(path) || kindOf(path) === 'test')) return undefined;
  const texts = [await before.read(path), await after.read(path)];
  if (path.endsWith('.rs') || texts.some((text) => text.includes('import.meta.vitest'))) return false;
  const outlines = await Promise.all(texts.map((text) => outlineOf(path, text)));
  return outlines.some(({ tests }) => tests.length > 0);
}

/** To import a helper that the tests already had does not make it source, or any edit could be passed off that way. */
async function servesSource(path: string, setting: KindSources): Promise<boolean> {
  const { before, after, rules } = setting;
  const users = await importersOf(path, before);
  if (await isAnyExercised(users, before, setting)) return true;
  if (users.some((user) => isOfTests(kindOf(user, { rules })))) return false;
  return isAnyExercised(await importersOf(path, after), after, setting);
}

/** Whether a test reaches source among these files. A benchmark or a story imports helpers too, and no test reaches it. */
async function isAnyExercised(files: string[], tree: ModuleTree, { rules, ranAsTests }: KindSources): Promise<boolean> {
  const isSource = (path: string): boolean => ['source', 'generated'].includes(kindOf(path, { rules }));
  const isTestedInPlace = (path: string): boolean =>
    path.endsWith('.go') && [...ranAsTests].some((test) => posix.dirname(test) === posix.dirname(path));
  const reached = new Set(files.filter((path) => isSource(path) && !ranAsTests.has(path)));
  for (const path of reached) {
    if (reached.size > MOST_FILES_FOLLOWED) return false;
    const importers = await importersOf(path, tree);
    if (isTestedInPlace(path) || importers.some((one) => ranAsTests.has(one) || isOfTests(kindOf(one, { rules }))))
      return true;
    for (const importer of importers.filter(isSource)) reached.add(importer);
  }
  return false;
}

/** The first few of these files that hold tests of the project. */
export function findTestFiles(root: string, paths: Iterable<string>): string[] {
  const found: string[] = [];
  for (const path of paths) {
    if (kindOf(path) !== 'test' || NOT_ITS_OWN.test(path)) continue;
    if (DECLARES_A_TEST.test(textIn(root, path))) found.push(path);
    if (found.length === EXAMPLES) break;
  }
  return found;
}
