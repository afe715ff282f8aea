import { type MeasuredTest, type Measurement, testId } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { declarationOf, isAmong } from '../sources/declarations.ts';
import { type Edits, pathsOf, supportEdits } from '../sources/edits.ts';
import type { KnownFile } from '../sources/kinds.ts';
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
