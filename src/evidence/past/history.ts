import type { Repository } from '../../project/git/repository.ts';
import { type Marks, readPatch } from '../../project/hunks.ts';
import { treesAround } from '../../project/modules/sources.ts';
import { idsOf, type MeasuredTest, type Measurement, testId } from '../../protocol/evidence.ts';
import type { FileChange, FileRules, FileVersion, TreeId } from '../../protocol/tree.ts';
import { memoized } from '../../support/calls.ts';
import { unique } from '../../support/collections.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { declarationOf, isAmong } from '../sources/declarations.ts';
import { type Edits, pathsOf, type ReadText, readEdits, supportEdits } from '../sources/edits.ts';
import { type KnownFile, withKinds } from '../sources/kinds.ts';
import { matchTests } from './match-tests.ts';

/** The base or an accepted stage, and how the present tree differs from it. */
export interface Earlier {
  measurement: Measurement;
  /** What the agents have changed since, and the same sorted into tests, source and config. */
  files: KnownFile[];
  edits: Edits;
  /** Files that differ and that no agent changed. */
  changedByOthers: ReadonlySet<string>;
}

export interface Past extends Earlier {
  /** Each of its tests that still exists, with what it is now. */
  successors: Map<MeasuredTest, MeasuredTest>;
}

export interface TestHistory {
  tests: MeasuredTest[];
  base: Past;
  /** The base, then each accepted stage. */
  pasts: Past[];
}

/** As yet with no past. */
export function measuredTests({ check, tests }: CheckRun): MeasuredTest[] {
  return (tests ?? []).map((test) => ({ ...test, check: check.name, atBase: null }));
}

export function unloadedIn(runs: readonly CheckRun[]): string[] {
  return runs.flatMap(({ unloaded }) => unloaded.map(({ file }) => file));
}

/** Finds each of today's tests in the earlier measurements, and so its status at the base and its former ids. */
export function traceHistory(runs: readonly CheckRun[], first: Earlier, stages: readonly Earlier[]): TestHistory {
  const tests = runs.flatMap(measuredTests);
  const later = new Map<string, string>();
  const trace = (stage: Earlier): Past => {
    const successors = matchTests(stage.measurement.tests, tests, stage.edits, later);
    for (const [old, now] of successors) {
      const formerIds = idsOf(old).filter((id) => id !== testId(now));
      for (const id of formerIds) later.set(id, testId(now));
      if (formerIds.length > 0) now.formerly = unique([...formerIds, ...(now.formerly ?? [])]);
    }
    return { ...stage, successors };
  };
  // The latest first, so that `later` has the renames that came after each.
  const since = stages.toReversed().map(trace).toReversed();
  const base = trace(first);
  for (const [old, now] of base.successors) now.atBase = old.status;
  for (const test of tests) if (test.atBase === null && wasUnloaded(test, base)) test.atBase = 'failed';
  return { tests, base, pasts: [base, ...since] };
}

/** Whether the test was already written then, in a file that did not load. */
export function wasUnloaded(test: MeasuredTest, { measurement, edits }: Earlier): boolean {
  if (!isAmong(test.file, measurement.unloaded)) return false;
  return declarationOf(test, edits, 'after') === undefined || declarationOf(test, edits, 'before') !== undefined;
}

export function when(past: Past, pasts: readonly Past[]): string {
  return past === pasts[0] ? 'at the base' : 'after an earlier stage';
}

/** The test's file, under each name that it goes by. */
export function filesOfTest(test: MeasuredTest, edits: Edits | undefined): string[] {
  if (edits === undefined) return [test.file];
  const declared = [declarationOf(test, edits, 'before'), declarationOf(test, edits, 'after')];
  const names = [test.file, edits.renames.get(test.file), ...declared.map((found) => found?.file)];
  return unique(names.filter((file) => file !== undefined));
}

/** Its file and, where that was not edited, the edited files that can have stopped it from running. */
export function filesBehind(test: MeasuredTest, edits: Edits | undefined): string[] {
  const own = filesOfTest(test, edits);
  if (edits === undefined || edits.tests.some(({ path }) => own.includes(path))) return own;
  return [...own, ...pathsOf(edits.config), ...pathsOf(supportEdits(edits))];
}

/** Reads each stored file once. */
export function textReader(repository: Repository): ReadText {
  const textOf = memoized((blob: string) => repository.readBlob(blob).then(String));
  return async (version) => (version?.mode.startsWith('100') ? textOf(version.blob) : '');
}

/** How the agents have changed the tree since each earlier measurement. */
export async function readEarlier(
  repository: Repository,
  { tree, work, earlier, rules }: { tree: TreeId; work: FileChange[]; earlier: Measurement[]; rules?: FileRules },
  read = textReader(repository),
): Promise<Earlier[]> {
  const [base] = earlier;
  if (base === undefined) return [];
  const worked = new Set(pathsOf(work));
  const differences = await repository.changes(base.tree, tree);
  const changedByOthers = new Set(pathsOf(differences).filter((path) => !worked.has(path)));
  const ranAsTests = new Set(earlier.flatMap(({ tests, unloaded }) => [...tests.map(({ file }) => file), ...unloaded]));
  const stages: Earlier[] = [];
  for (const measurement of earlier) {
    // Not only the paths in `work`: a file that one stage made and the next removed is no part of the net change.
    const changes = await repository.changes(measurement.tree, tree);
    const own = changes.filter(({ path }) => !changedByOthers.has(path));
    const trees = await treesAround(repository, { from: measurement.tree, to: tree, changes }, read);
    const files = await withKinds(own, { ...trees, ranAsTests, rules });
    stages.push({ measurement, files, edits: await readEdits(files, read), changedByOthers });
  }
  return stages;
}

/** The source files that the agents wrote and that are still there, each with its patch. A moved file has only its edits. */
export async function sourcePatches(
  repository: Repository,
  { files, edits }: Earlier,
  isWanted: (path: string) => boolean,
): Promise<{ path: string; after: FileVersion | null; marks: Marks }[]> {
  const written = new Set(pathsOf(files.filter(({ kind, after }) => kind === 'source' && after !== null)));
  const movedFrom = new Map(edits.source.map(({ path, before }) => [edits.renames.get(path), before]));
  const changes = edits.source
    .filter(({ path }) => written.has(path) && isWanted(path) && !/\.(d\.[cm]?ts|pyi)$/.test(path))
    .map(({ path, before, after }) => ({ path, before: before ?? movedFrom.get(path) ?? null, after }));
  const patches = await repository.patch(changes, { context: 0 });
  return changes.map((change, at) => ({ ...change, marks: readPatch(patches[at]?.text ?? '').marks }));
}
