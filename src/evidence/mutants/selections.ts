// Which tests to run on a mutant, and in what order.
import { grammarOf } from '../../project/syntax/parse.ts';
import { type MeasuredTest, testId } from '../../protocol/evidence.ts';
import { memoized } from '../../support/calls.ts';
import type { CheckRun } from '../checks/check-run.ts';
import { reachOfTests, testFilesReaching } from '../coverage/reach.ts';
import { affectedTests, type SourceTree } from '../runs/in-place.ts';
import { filesOf } from '../runs/reruns.ts';
import type { Narrowing } from './command.ts';
import type { MadeMutant } from './make.ts';

/** Some tests of one check. */
export interface Selection extends Narrowing {
  run: CheckRun;
  /** Of slow files, the few tests that ran the line. If they can be run by name, they stand for the whole. */
  few?: Selection;
}

/** A longer list would be no quicker than the files. */
const MOST_NAMED = 25;
/** Each list of names costs a run without a mutant, which quicker files would not repay. */
const SLOW_FILES_MS = 3000;

export function selectionKey({ run, files, tests }: Selection): string {
  return JSON.stringify([run.check.name, files, tests?.map(testId)]);
}

function familyOf(path: string): string | undefined {
  return grammarOf(path)?.replace(/^(typescript|tsx)$/, 'javascript');
}

/** Finds all the tests that could notice a mutant, check by check. None do where its line is known not to run. */
export function reachingTests(
  runs: readonly CheckRun[],
  tree: Omit<SourceTree, 'testFiles'>,
): (mutant: MadeMutant) => Selection[] {
  const byImports = memoized(
    (path: string, run: CheckRun) => affectedTests([path], { ...tree, testFiles: filesOf(run.tests ?? []) }),
    (path, run) => `${run.check.name}\n${path}`,
  );
  const filesFor = (run: CheckRun, { path, line, needs }: MadeMutant): string[] | null => {
    if (run.tests === null) return null;
    const testFiles = filesOf(run.tests);
    if (!testFiles.some((file) => [familyOf(path), undefined].includes(familyOf(file)))) return [];
    const missed = (!run.reach && !run.isOfBuild && run.coverage?.[path]?.missed) || [];
    if (missed.includes(line) || missed.includes(needs) || testFilesReaching(run, path, needs)?.length === 0) return [];
    // Where only the affected files ran, all the others would count as unseen.
    const traced = run.whole ? testFilesReaching(run, path, line) : null;
    // No import leads from a test of the build to the source.
    if (traced !== null || run.isOfBuild) return traced;
    const affected = byImports(path, run)?.filter((file) => testFiles.includes(file)) ?? [];
    return affected.length > 0 ? affected : null;
  };
  return (mutant) =>
    runs.flatMap((run) => {
      const files = filesFor(run, mutant);
      if (files === null) return { run };
      return files.length === 0 ? [] : { run, files: files.toSorted(), few: fewOf(run, files, mutant) };
    });
}

function fewOf(run: CheckRun, files: readonly string[], { path, line }: MadeMutant): Selection | undefined {
  const passed = (run.tests ?? []).filter(({ status }) => status === 'passed');
  const all = passed.filter(({ file }) => files.includes(file));
  if ((run.durationMs * all.length) / passed.length < SLOW_FILES_MS || !testFilesReaching(run, path, line))
    return undefined;
  const reachOf = reachOfTests(run.reach);
  const tests = all.filter((test) => {
    const { ran, isWhole } = reachOf(test);
    return !isWhole || ran.some((point) => point.path === path && point.lines.includes(line));
  });
  const isFew = tests.length > 0 && tests.length <= Math.min(MOST_NAMED, all.length / 2);
  return isFew ? { run, files: filesOf(tests), tests } : undefined;
}

/** Those of a selection's tests that are among the `likely`, if it has others too. */
export function likeliestOf({ run, files }: Selection, likely: readonly MeasuredTest[]): Selection | undefined {
  const tests = likely.filter(({ check, file }) => check === run.check.name && (files?.includes(file) ?? true));
  const all = (run.tests ?? []).filter(({ file }) => files?.includes(file) ?? true);
  if (tests.length === 0 || tests.length >= all.length) return undefined;
  return { run, files: filesOf(tests), ...(tests.length <= MOST_NAMED && { tests }) };
}
