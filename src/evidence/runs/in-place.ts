import { posix } from 'node:path';
import { actsUnasked, isCode, kindOf } from '../../project/files.ts';
import { textIn } from '../../project/manifests.ts';
import { importedWords, importNames } from '../../project/modules/importers.ts';
import { checkAt, type Measurement, testId } from '../../protocol/evidence.ts';
import { unique } from '../../support/collections.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, failuresIn, hasRedTests, showsNothing } from '../checks/check-run.ts';
import type { Watch } from '../coverage/reach.ts';
import { isAmong } from '../sources/declarations.ts';
import { pathsOf } from '../sources/edits.ts';
import type { CachedChecks, Subject } from './cached-checks.ts';
import { inputsOf } from './inputs.ts';
import { confirmStored, filesOf, type Rerun, settleFailures } from './reruns.ts';

/** Languages in which a file that uses another names it, or its folder, in a line that imports. */
const TRACEABLE = /\.([cm]?[jt]sx?|py|go)$/;

/** Of a suite that takes longer, only the new and edited test files are worth a second run. */
const LONGEST_TRACED_WHOLE_MS = 30_000;

export interface SourceTree {
  files: readonly string[];
  read: (path: string) => string;
  /** The files that gave this check's results last time. */
  testFiles: readonly string[];
}

export function runBase(cached: CachedChecks, subject: Subject): Promise<CheckRun> {
  const { check, tree } = subject;
  const rerun = rerunOf(cached, subject);
  const make = async (): Promise<CheckRun> => {
    const stored = await cached.fromEarlierRun(subject);
    const confirmed = stored && (await confirmStored(stored, rerun));
    if (confirmed) return confirmed;
    return cached.perform(check, { doing: check.run, where: { tree }, coverage: true });
  };
  return cached.once(subject.state, make, showsNothing);
}

/** Without tracing, which slows code, and so may be what failed a test. */
function rerunOf(cached: CachedChecks, { check, tree }: Subject, files?: string[]): Rerun {
  return (doing, only = files) => cached.perform(check, { doing, files: only, where: { tree } });
}

export async function runWhole(
  cached: CachedChecks,
  subject: Subject,
  earlier: readonly Measurement[],
): Promise<CheckRun> {
  const known = await cached.recall(subject.state);
  if (known === null) return cached.once(subject.state, () => runAndSettle(cached, subject, earlier), showsNothing);
  // An old test may have failed twice for a cause that has passed, such as a busy machine. Nothing else could clear it.
  const passed = new Set(earlier[0]?.tests.filter(({ status }) => status === 'passed').map(testId));
  const suspects = failuresIn(known).filter((test) => passed.has(testId(test)));
  const settled = await settleFailures(known, suspects, rerunOf(cached, subject));
  if (settled !== known) await cached.store(subject.state, settled);
  return settled;
}

/** Runs the test files that the last changes can reach, and keeps the other results. Runs the whole where in doubt. */
export async function runAffected(cached: CachedChecks, subject: Subject, earlier: Measurement[]): Promise<CheckRun> {
  const { repository } = cached;
  const last = earlier.at(-1);
  const carried = last && runToCarry(last, subject.check.name);
  if (!last || !carried || (await cached.recall(subject.state))) return runWhole(cached, subject, earlier);
  const changes = await repository.changes(await cached.withByProducts(last.tree), subject.tree);
  const { cwd } = subject.check;
  const testFiles = filesOf(carried.tests ?? []);
  const read = (path: string): string => textIn(repository.root, path);
  const tree = { files: [...(await repository.list(subject.tree)).keys()], read, testFiles };
  const isOwn = (path: string): boolean => cwd === '.' || path.startsWith(`${cwd}/`) || testFiles.includes(path);
  const files = affectedTests(pathsOf(changes), tree)?.filter(isOwn);
  if (files === undefined) return runWhole(cached, subject, earlier);
  const removed = pathsOf(changes.filter(({ after }) => after === null));
  if (files.length === 0)
    return carryOver(carried, { ...carried, outcome: 'passed', tests: [], unloaded: [] }, removed);
  const make = (): Promise<CheckRun> => runAndSettle(cached, subject, earlier, files);
  const fresh = await cached.once([subject.state, files], make, showsNothing);
  // The runner could not be held to these files, so this is the result of the whole.
  if (fresh.whole) return cached.once(subject.state, () => Promise.resolve(fresh), showsNothing);
  return carryOver(carried, fresh, [...files, ...removed]);
}

async function runAndSettle(
  cached: CachedChecks,
  subject: Subject,
  earlier: readonly Measurement[],
  files?: string[],
): Promise<CheckRun> {
  const { check, tree } = subject;
  const doing = files ? `${check.run}, on ${count(files.length, 'affected file')}` : check.run;
  const job = { doing, files, where: { tree }, coverage: files === undefined };
  const watch = watchOf(subject);

  // Tracing spoils the project's own coverage. So it goes first, and the report that is left is of a plain run.
  const runApart = async (own: Watch, { durationMs }: { durationMs: number }): Promise<CheckRun> => {
    const some = durationMs > LONGEST_TRACED_WHOLE_MS ? Object.keys(own.written) : files;
    const brief = { ...check, timeoutMs: Math.min(check.timeoutMs, 60_000 + 5 * durationMs) };
    const tracing = { doing: 'seeing which tests run the change', files: some, watch: { ...own, comesFirst: true } };
    const traced = some?.length === 0 ? undefined : await cached.perform(brief, { ...tracing, where: { tree } });
    return { ...(await cached.perform(check, job)), reach: traced?.reach };
  };
  const last = earlier.map((stage) => checkAt(stage, check.name)).findLast(Boolean);
  let first =
    watch && last?.takesCoverage ? await runApart(watch, last) : await cached.perform(check, { ...job, watch });
  if (watch && first.takesCoverage && !last?.takesCoverage && first.outcome !== 'timed_out')
    first = await runApart(watch, first);

  const known = new Set([earlier[0], earlier.at(-1)].flatMap((stage) => (stage ? failuresIn(stage).map(testId) : [])));
  const suspects = failuresIn(first).filter((test) => !known.has(testId(test)));
  return settleFailures(first, suspects, rerunOf(cached, subject, files));
}

/** A result is kept while the check's own files stay the same, and the lines of any other file may move. */
function watchOf({ check, watch }: Subject): Watch | undefined {
  const isInput = inputsOf(check);
  const points = watch?.points.filter(({ path }) => isInput(path)) ?? [];
  return watch && points.length > 0 ? { ...watch, points } : undefined;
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
    const known = importNames(path).map((name) => posix.basename(name));
    for (const [other, words] of imports) {
      const samePackage = path.endsWith('.go') && posix.dirname(other) === posix.dirname(path);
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

/** A check's result in an earlier measurement, or null where it cannot stand in for tests that are not run now. */
function runToCarry(last: Measurement, name: string): CheckRun | null {
  const check = checkAt(last, name);
  if (check === undefined || check.counts === null || check.incomplete !== undefined) return null;
  const tests = last.tests
    .filter((test) => test.check === name)
    .map(({ file, name, title, status, message }) => ({ file, name, title, status, message }));
  const run = { ...check, tests, flaky: [], whole: false, coverage: null, lineRate: undefined, reused: undefined };
  return check.outcome === 'passed' || (check.outcome === 'failed' && hasRedTests(run)) ? run : null;
}

/** The fresh results of some files, and the earlier ones of the rest. `replaced` has the files that were run or removed. */
function carryOver(earlier: CheckRun, fresh: CheckRun, replaced: readonly string[]): CheckRun {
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
