import { actsUnasked, isCode, isOfTests } from '../../project/files.ts';
import { grammarOf } from '../../project/syntax/parse.ts';
import type { FileChange, FileVersion } from '../../protocol/tree.ts';
import { memoized } from '../../support/calls.ts';
import { surplus } from '../../support/collections.ts';
import { splitInlineTests } from './dialects.ts';
import type { KnownFile } from './kinds.ts';
import { type DeclaredTest, type Outline, outlineOf } from './outline.ts';
import { pairDeclarations, pairUp, type Side } from './pairs.ts';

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
  /** For each test in the edited files that was written before too, its text then. */
  earlierText: Map<DeclaredTest, DeclaredTest>;
}

export type ReadText = (version: FileVersion | null) => Promise<string>;

// Not indented, so they run as the file loads, and nothing undoes them.
const PATCHES = [
  /^(?!module\.|exports\.)\w+(\([^)]*\))?(\.\w+|\[[^\]]*\])+ *=(?!=)/,
  /^(setattr|Object\.(assign|defineProperty)|sys\.modules\.\w+|(sinon|mock)\.(stub|replace|method))\(/,
  /^\S.*\.start\(\)/,
  /^func init\(\)/,
];

export async function readEdits(changes: readonly KnownFile[], read: ReadText): Promise<Edits> {
  const renames = await findRenames(changes, read);
  const edits: Edits = { tests: [], source: [], config: [], renames, earlierText: new Map() };
  for (const change of changes) {
    const { path, before, kind } = change;
    if (isOfTests(kind)) edits.tests.push(await readTestEdit(change, read));
    else if (kind === 'config' || kind === 'lockfile') edits.config.push(change);
    else if (path.endsWith('.rs')) await addRustEdit(edits, change, read);
    else if (kind !== 'doc') edits.source.push({ ...change, earlierSource: before });
  }
  const written = (side: Side): DeclaredTest[] => edits.tests.flatMap(({ outlines }) => outlines[side].tests);
  for (const [old, now] of pairDeclarations(written('before'), written('after'))) edits.earlierText.set(now, old);
  return edits;
}

async function readTestEdit(change: KnownFile, read: ReadText): Promise<TestEdit> {
  const { path, before, after, isPreloaded } = change;
  const outline = async (version: FileVersion | null): Promise<Outline> => {
    if (version === null) return { tests: [], setup: [] };
    return grammarOf(path) === null ? { tests: [], setup: [version.blob] } : outlineOf(path, await read(version));
  };
  return {
    ...change,
    outlines: { before: await outline(before), after: await outline(after) },
    preloaded: isPreloaded || actsUnasked(path),
    patches: isCode(path) && gainsPatch(await read(before), await read(after)),
    earlierTests: before,
  };
}

/** Whether a test file newly replaces something as it loads. Where files share a process, that reaches every test. */
export function gainsPatch(before: string, after: string): boolean {
  const patchesIn = (text: string): string[] =>
    text.split('\n').filter((line) => PATCHES.some((form) => form.test(line)));
  return surplus(patchesIn(after), patchesIn(before), String).length > 0;
}

async function addRustEdit(edits: Edits, change: FileChange, read: ReadText): Promise<void> {
  const { path } = change;
  const before = await splitInlineTests(await read(change.before));
  const after = await splitInlineTests(await read(change.after));
  if (before.source !== after.source) {
    edits.source.push({ ...change, earlierSource: change.before && before.source + after.tests });
  }
  if (before.tests !== after.tests) {
    const outlines = { before: await outlineOf(path, before.tests), after: await outlineOf(path, after.tests) };
    const earlierTests = change.after && after.source + before.tests;
    edits.tests.push({ ...change, outlines, preloaded: false, patches: false, earlierTests });
  }
}

const SHARED_LINES_OF_A_RENAME = 0.5;
/** Past this many, only files that moved unchanged are paired: each of the rest is compared with every other. */
const MAX_COMPARED_FILES = 200;

export async function findRenames(changes: readonly FileChange[], read: ReadText): Promise<Map<string, string>> {
  const deleted = changes.filter(({ after }) => after === null);
  const created = new Set(changes.filter(({ before }) => before === null));
  const moves = pairUp(deleted, [...created], [(change, side) => change[side]?.blob]);
  for (const taken of moves.values()) created.delete(taken);
  const linesOf = memoized(async (version: FileVersion | null) => new Set((await read(version)).split('\n')));
  for (const gone of changes.length <= MAX_COMPARED_FILES ? deleted.filter((one) => !moves.has(one)) : []) {
    const old = await linesOf(gone.before);
    let best = SHARED_LINES_OF_A_RENAME;
    for (const change of created) {
      const now = await linesOf(change.after);
      const share = [...old].filter((line) => now.has(line)).length / Math.max(old.size, now.size);
      if (share > best) moves.set(gone, change);
      best = Math.max(best, share);
    }
    created.delete(moves.get(gone) ?? gone);
  }
  return new Map([...moves].map(([from, to]) => [from.path, to.path]));
}

export function pathsOf(changes: readonly { path: string }[]): string[] {
  return changes.map(({ path }) => path);
}

/** Edits to what tests stand on: the files among theirs that hold no test. */
export function supportEdits(edits: Edits): Edits['tests'] {
  return edits.tests.filter(({ outlines }) => outlines.before.tests.length + outlines.after.tests.length === 0);
}

const SCRIPT = /\.sh$|(^|\/)scripts?\/|test[^/]*$/i;

/** Whether the agents edited something that can choose which tests a check runs. */
export function changesWhatRuns(edits: Edits): boolean {
  return edits.config.length + supportEdits(edits).length > 0 || edits.source.some(({ path }) => SCRIPT.test(path));
}
