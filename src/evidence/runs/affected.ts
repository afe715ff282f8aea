import { posix } from 'node:path';
import { actsUnasked, isCode, kindOf } from '../../project/files.ts';
import { checkAt, type Measurement } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { type CheckRun, hasRedTests } from '../checks/check-run.ts';
import { isAmong } from '../sources/declarations.ts';

/** Languages in which a file that uses another names it, or its folder, in a line that imports. */
const TRACEABLE = /\.([cm]?[jt]sx?|py|go)$/;
const IMPORT = /^.*\b(?:import|from|require)\b.*$|^\s+(?:\w+ )?"[\w./-]+"$|^\s+\w+,$/gm;
const STANDS_FOR_FOLDER = /(^|\/)(index\.\w+|__init__\.py)$|\.go$/;

export interface SourceTree {
  files: readonly string[];
  read: (path: string) => string;
  /** The files that gave this check's results last time. */
  testFiles: readonly string[];
}

/**
 * The test files that changed, or that import what changed, at any remove. It goes by names alone, so it errs towards
 * too many. Null where that cannot be told, and the whole suite must run.
 */
export function affectedTests(changed: readonly string[], { files, read, testFiles }: SourceTree): string[] | null {
  const relevant = changed.filter((path) => kindOf(path) !== 'doc');
  if (relevant.length === 0) return [];
  if (!relevant.every(isTraceable)) return null;
  const imports = new Map(files.filter(isCode).map((path) => [path, importedWords(read(path))]));
  const reached = new Set(relevant);
  for (const path of reached) {
    const { dir, name } = posix.parse(path);
    const known = STANDS_FOR_FOLDER.test(path) ? [posix.basename(dir), name] : [name.split('.')[0] ?? name];
    for (const [other, words] of imports) {
      const samePackage = path.endsWith('.go') && posix.dirname(other) === (dir || '.');
      if (samePackage || known.some((word) => words.has(word))) reached.add(other);
    }
  }
  const isTest = (path: string): boolean =>
    testFiles.includes(path) || /[._](test|spec)\.\w+$|(^|\/)test_[^/]*\.py$/.test(path);
  const tests = [...reached].filter((path) => imports.has(path) && isTest(path));
  return tests.length === 0 ? null : tests.toSorted();
}

function isTraceable(path: string): boolean {
  return TRACEABLE.test(path) && kindOf(path) !== 'config' && (!actsUnasked(path) || path.endsWith('.go'));
}

function importedWords(text: string): Set<string> {
  return new Set(text.match(IMPORT)?.flatMap((line) => line.match(/[\w-]+/g) ?? []));
}

/** A check's result in an earlier measurement, or null where it cannot stand in for tests that are not run now. */
export function runToCarry(last: Measurement, name: string): CheckRun | null {
  const check = checkAt(last, name);
  if (check === undefined || check.counts === null || check.incomplete !== undefined) return null;
  const tests = last.tests
    .filter((test) => test.check === name)
    .map(({ file, name, title, status, message }) => ({ file, name, title, status, message }));
  const run = { ...check, tests, flaky: [], whole: false, coverage: null, lineRate: undefined, reused: undefined };
  return check.outcome === 'passed' || (check.outcome === 'failed' && hasRedTests(run)) ? run : null;
}

/** The fresh results of some files, and the earlier ones of the rest. `replaced` has the files that were run or removed. */
export function carryOver(earlier: CheckRun, fresh: CheckRun, replaced: readonly string[]): CheckRun {
  if (fresh.whole || fresh.tests === null) return fresh;
  const files = new Set([...replaced, ...fresh.tests.map(({ file }) => file)]);
  const broken = unique(fresh.unloaded.map(({ file }) => file));
  const stays = ({ file }: { file: string }): boolean => !files.has(file) && !isAmong(file, broken);
  const tests = [...(earlier.tests ?? []).filter(stays), ...fresh.tests];
  const unloaded = [
    ...earlier.unloaded.filter(({ file }) => stays({ file }) && !replaced.some((path) => isAmong(path, [file]))),
    ...fresh.unloaded,
  ];
  if (fresh.outcome === 'timed_out' || fresh.outcome === 'cannot_start') return { ...fresh, tests, unloaded };
  // A few files alone may fall short of a coverage threshold that the whole suite meets.
  const onlyCoverage = fresh.diagnostics.length > 0 && fresh.diagnostics.every(({ text }) => /coverage/i.test(text));
  const failed = hasRedTests({ tests, unloaded }) || (fresh.outcome === 'failed' && !onlyCoverage);
  return { ...fresh, tests, unloaded, outcome: failed ? 'failed' : 'passed' };
}
