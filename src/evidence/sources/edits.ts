import { posix } from 'node:path';
import { isCodeFile, isTestFile } from '../../protocol/file-kinds.ts';
import type { FileChange, FileVersion } from '../../protocol/tree.ts';
import { grammarOf } from '../../syntax/parse.ts';
import { splitInlineTests } from './dialects/rust.ts';
import { actsUnasked, belongsToTests, isConfig, isNamedAsHelper, isProse } from './file-roles.ts';
import { EMPTY_OUTLINE, type Outline, outlineOf } from './outline.ts';
import { gainsPatch } from './patches.ts';

/** A file's new content, for a scratch copy: a stored version, a text, or null to remove it. */
export type Content = FileVersion | string | null;

export interface TestEdit extends FileChange {
  outlines: { before: Outline; after: Outline };
  /** It takes effect by being there, without any test importing it. */
  preloaded: boolean;
  /** It has begun to replace something as it loads, perhaps for the tests of other files too. */
  patches: boolean;
  /** The file with its earlier tests and, where it holds source too, today's source. */
  earlierTests: Content;
}

interface SourceEdit extends FileChange {
  /** The file with its earlier source and, where it holds tests too, today's tests. */
  earlierSource: Content;
}

/** What the agents changed between an earlier tree and this one. A Rust file may be under both tests and source. */
export interface Edits {
  tests: TestEdit[];
  source: SourceEdit[];
  config: FileChange[];
  /** From a file's earlier path to its present one. */
  renames: Map<string, string>;
}

export type ReadText = (version: FileVersion | null) => Promise<string>;

const PRELOADS =
  /(?:setupFiles\w*|globalSetup)['"]?\s*:\s*(?:\[[^\]]*\]|\S+)|(?:--require|--import|--file| -r)(?<="test[\w:]*"\s*:.*)[= ]\S+/g;

const ASSERTS = /\b(assert|expect\(|testing\.TB?\b)/;

/** `ranAsTests` has the files that a runner gave results for, whatever their names. */
export async function readEdits(
  changes: readonly FileChange[],
  ranAsTests: Set<string>,
  read: ReadText,
): Promise<Edits> {
  const edits: Edits = { tests: [], source: [], config: [], renames: await findRenames(changes, read) };
  const isPreloaded = await preloadedFiles(changes, read);
  for (const change of changes) {
    const { path, before } = change;
    const testEdit = await readTestEdit(change, { ran: ranAsTests.has(path), preloaded: isPreloaded(change) }, read);
    if (testEdit !== null) edits.tests.push(testEdit);
    else if (isConfig(path)) edits.config.push(change);
    else if (path.endsWith('.rs')) await addRustEdit(edits, change, read);
    else if (!isProse(path)) edits.source.push({ ...change, earlierSource: before });
  }
  return edits;
}

/** A new set-up file may go by any name, where a runner's config names it. */
async function preloadedFiles(
  changes: readonly FileChange[],
  read: ReadText,
): Promise<(change: FileChange) => boolean> {
  const lists: string[] = [];
  for (const { path, after } of changes.filter((change) => isConfig(change.path))) {
    const text = await read(after);
    lists.push(...(path.includes('.mocharc') ? [text] : (text.match(PRELOADS) ?? [])));
  }
  const named = lists.flatMap((list) => list.split(/[^\w./-]+/));
  const isNamed = (path: string): boolean =>
    named.some((name) => posix.basename(name) === posix.basename(path) || name === `./${path.replace(/\.\w+$/, '')}`);
  return ({ path, before }) => actsUnasked(path) || (before === null && isCodeFile(path) && isNamed(path));
}

async function readTestEdit(
  change: FileChange,
  { ran, preloaded }: { ran: boolean; preloaded: boolean },
  read: ReadText,
): Promise<TestEdit | null> {
  const { path } = change;
  const certain =
    preloaded || belongsToTests(path, false) || (isNamedAsHelper(path) && ASSERTS.test(await read(change.before)));
  if (!certain && (path.endsWith('.rs') || !(ran || isTestFile(path)))) return null;
  const outline = async (version: FileVersion | null): Promise<Outline> => {
    if (version === null) return EMPTY_OUTLINE;
    return grammarOf(path) === null ? { tests: [], setup: [version.blob] } : outlineOf(path, await read(version));
  };
  const outlines = { before: await outline(change.before), after: await outline(change.after) };
  // A runner also gives results for source files: doctests, and Vitest's in-source tests.
  const holdsTests = outlines.before.tests.length + outlines.after.tests.length > 0;
  if (!certain && (!holdsTests || (await read(change.after)).includes('import.meta.vitest'))) return null;
  const patches = isCodeFile(path) && gainsPatch(await read(change.before), await read(change.after));
  return { ...change, outlines, preloaded, patches, earlierTests: change.before };
}

async function addRustEdit(edits: Edits, change: FileChange, read: ReadText): Promise<void> {
  const before = await splitInlineTests(await read(change.before));
  const after = await splitInlineTests(await read(change.after));
  if (before.source !== after.source) {
    edits.source.push({ ...change, earlierSource: change.before && before.source + after.tests });
  }
  if (before.tests !== after.tests) {
    const outlines = {
      before: await outlineOf(change.path, before.tests),
      after: await outlineOf(change.path, after.tests),
    };
    edits.tests.push({
      ...change,
      outlines,
      preloaded: false,
      patches: false,
      earlierTests: change.after && after.source + before.tests,
    });
  }
}

const SHARED_LINES_OF_A_RENAME = 0.5;
/** Past this many, only files that moved unchanged are paired: each of the rest is compared with every other. */
const MAX_COMPARED_FILES = 200;

async function findRenames(changes: readonly FileChange[], read: ReadText): Promise<Map<string, string>> {
  const created = new Set(changes.filter(({ before }) => before === null));
  const lines = async (version: FileVersion | null): Promise<Set<string>> => new Set((await read(version)).split('\n'));
  const findSimilar = async (deleted: FileChange): Promise<FileChange | undefined> => {
    const old = await lines(deleted.before);
    let best: { change: FileChange; share: number } | undefined;
    for (const change of created) {
      const now = await lines(change.after);
      const share = [...old].filter((line) => now.has(line)).length / Math.max(old.size, now.size);
      if (share > (best?.share ?? SHARED_LINES_OF_A_RENAME)) best = { change, share };
    }
    return best?.change;
  };
  const renames = new Map<string, string>();
  for (const deleted of changes.filter(({ after }) => after === null)) {
    const same = [...created].find(({ after }) => after?.blob === deleted.before?.blob);
    const found = same ?? (changes.length <= MAX_COMPARED_FILES ? await findSimilar(deleted) : undefined);
    if (found === undefined) continue;
    renames.set(deleted.path, found.path);
    created.delete(found);
  }
  return renames;
}
