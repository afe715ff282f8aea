import { textIn } from '../../project/manifests.ts';
import { type Measurement, testId } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';
import { type CheckRun, failuresIn, showsNothing } from '../checks/check-run.ts';
import { pathsOf } from '../sources/edits.ts';
import { affectedTests, carryOver, runToCarry } from './affected.ts';
import type { CachedChecks, Subject } from './cached-checks.ts';
import { confirmStored, filesOf, type Rerun, settleFailures } from './reruns.ts';

export function runBase(cached: CachedChecks, subject: Subject): Promise<CheckRun> {
  const { check, tree } = subject;
  const rerun = rerunOf(cached, subject);
  const make = async (): Promise<CheckRun> => {
    const stored = await cached.fromEarlierRun(subject);
    const confirmed = stored && (await confirmStored(stored, rerun));
    if (confirmed) return confirmed;
    const first = await cached.perform(check, { doing: check.run, where: { tree }, coverage: true });
    // A test that only coverage turns red would pass for an old failure, and so hide a real one.
    return first.coverage === null ? first : settleFailures(first, failuresIn(first), rerun);
  };
  return cached.once(subject.state, make, showsNothing);
}

/** Without coverage, which slows code and rewrites it, and so may be what failed a test. */
function rerunOf(cached: CachedChecks, { check, tree }: Subject, files?: string[]): Rerun {
  return (doing, only = files) => cached.perform(check, { doing, files: only, where: { tree } });
}

export function runWhole(cached: CachedChecks, subject: Subject, earlier: readonly Measurement[]): Promise<CheckRun> {
  return cached.once(subject.state, () => runAndSettle(cached, subject, earlier), showsNothing);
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
  const first = await cached.perform(check, { doing, files, where: { tree }, coverage: files === undefined });
  const known = new Set([earlier[0], earlier.at(-1)].flatMap((stage) => (stage ? failuresIn(stage).map(testId) : [])));
  const suspects = failuresIn(first).filter((test) => !known.has(testId(test)));
  return settleFailures(first, suspects, rerunOf(cached, subject, files));
}
