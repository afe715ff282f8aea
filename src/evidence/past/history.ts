import type { Repository } from '../../project/git/repository.ts';
import { treesAround } from '../../project/modules/sources.ts';
import { type MeasuredTest, type Measurement, testId } from '../../protocol/evidence.ts';
import type { FileChange, FileRules, TreeId } from '../../protocol/tree.ts';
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
  /** The base first. */
  pasts: Past[];
}

/** As yet with no past. */
export function measuredTests({ check, tests }: CheckRun): MeasuredTest[] {
  return (tests ?? []).map((test) => ({ ...test, check: check.name, atBase: null }));
}

/** Finds each of today's tests in the earlier measurements, and so its status at the base and its former ids. */
export function traceHistory(runs: readonly CheckRun[], earlier: readonly Earlier[]): TestHistory {
  const tests = runs.flatMap(measuredTests);
  const pasts: Past[] = [];
  const later = new Map<string, string>();
  for (const stage of earlier.toReversed()) {
    const successors = matchTests(stage.measurement.tests, tests, stage.edits, later);
    for (const [old, now] of successors) {
      const formerIds = [testId(old), ...(old.formerly ?? [])].filter((id) => id !== testId(now));
      for (const id of formerIds) later.set(id, testId(now));
      if (formerIds.length > 0) now.formerly = unique([...formerIds, ...(now.formerly ?? [])]);
    }
    pasts.unshift({ ...stage, successors });
  }
  const [base] = pasts;
  if (base === undefined) return { tests: tests.map((test) => ({ ...test, atBase: test.status })), pasts };
  for (const [old, now] of base.successors) now.atBase = old.status;
  for (const test of tests) if (test.atBase === null && wasUnloaded(test, base)) test.atBase = 'failed';
  return { tests, pasts };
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
  const texts = new Map<string, Promise<string>>();
  return async (version) => {
    if (version === null || !version.mode.startsWith('100')) return '';
    const text = texts.get(version.blob) ?? repository.readBlob(version.blob).then(String);
    texts.set(version.blob, text);
    return text;
  };
}

/** How the agents have changed the tree since each earlier measurement. */
export async function readEarlier(
  repository: Repository,
  { tree, work, earlier, rules }: { tree: TreeId; work: FileChange[]; earlier: Measurement[]; rules?: FileRules },
): Promise<Earlier[]> {
  const read = textReader(repository);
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
