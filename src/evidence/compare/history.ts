import { type MeasuredTest, type Measurement, testId } from '../../protocol/evidence.ts';
import { unique } from '../collections.ts';
import { declarationOf, mayBeIn } from '../sources/declarations.ts';
import type { Edits } from '../sources/edits.ts';
import { type CheckedTest, matchTests } from './match-tests.ts';

/** The base or an accepted stage, and how the present tree differs from it. */
export interface Earlier {
  measurement: Measurement;
  edits: Edits;
  /** Files that differ and that no agent changed. */
  changedByOthers: ReadonlySet<string>;
}

export interface Past extends Earlier {
  /** Each of its tests that still exists, with what it is now. */
  successors: Map<MeasuredTest, MeasuredTest>;
}

export interface History {
  tests: MeasuredTest[];
  /** The base first. */
  pasts: Past[];
}

/** Finds each of today's tests in the earlier measurements, and so its status at the base and its former ids. */
export function traceHistory(results: readonly CheckedTest[], earlier: readonly Earlier[]): History {
  const tests = results.map((result): MeasuredTest => ({ ...result, atBase: null }));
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

/** One file that does not compile takes others with it: in Go its folder's, and in Rust all. */
export function isAmong(file: string, unloaded: readonly string[]): boolean {
  const unit = (path: string): string => path.replace(/[^/]*\.go$/, '.go').replace(/.*\.rs$/, '.rs');
  return unloaded.some((other) => unit(other) === unit(file) || mayBeIn(other, file));
}
