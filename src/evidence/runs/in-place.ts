import { type Measurement, testId } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';
import { textOf } from '../checks/project-files.ts';
import { affectedTests, carryOver, runToCarry } from './affected.ts';
import type { Bench, Subject } from './bench.ts';
import { type CheckRun, failuresIn } from './check-run.ts';
import { confirmStored, filesOf, type Rerun, settleFailures } from './reruns.ts';

/** A check in the working tree, and what it showed. */
export interface Result {
  subject: Subject;
  run: CheckRun;
}

export function runBase(bench: Bench, subject: Subject): Promise<CheckRun> {
  const { check } = subject;
  const run: Rerun = (doing, files) => bench.perform({ check, doing, files });
  return bench.once(subject.state, async () => {
    const stored = await bench.fromEarlierRun(subject);
    return (stored && (await confirmStored(stored, run))) ?? run(check.run);
  });
}

export function runWhole(bench: Bench, subject: Subject, earlier: readonly Measurement[]): Promise<CheckRun> {
  return bench.once(subject.state, () => runAndSettle(bench, subject, earlier, undefined));
}

/** Runs the test files that the last changes can reach, and keeps the other results. Runs the whole where in doubt. */
export async function runAffected(bench: Bench, subject: Subject, earlier: readonly Measurement[]): Promise<CheckRun> {
  const { repository } = bench;
  const last = earlier.at(-1);
  const carried = last && runToCarry(last, subject.check.name);
  if (!last || !carried || (await bench.recall(subject.state))) return runWhole(bench, subject, earlier);
  const changes = await repository.changes(await bench.withByProducts(last.tree), subject.tree);
  const { cwd } = subject.check;
  const testFiles = filesOf(carried.tests ?? []);
  const files = affectedTests(
    changes.map(({ path }) => path),
    {
      files: [...(await repository.list(subject.tree)).keys()],
      read: (path) => textOf(repository.root, path),
      testFiles,
    },
  )?.filter((path) => cwd === '.' || path.startsWith(`${cwd}/`) || testFiles.includes(path));
  if (files === undefined) return runWhole(bench, subject, earlier);
  const removed = changes.filter(({ after }) => after === null).map(({ path }) => path);
  if (files.length === 0)
    return carryOver(carried, { ...carried, outcome: 'passed', tests: [], unloaded: [] }, removed);
  const fresh = await bench.once([subject.state, files], () => runAndSettle(bench, subject, earlier, files));
  // The runner could not be held to these files, so this is the result of the whole.
  if (fresh.whole) return bench.once(subject.state, () => Promise.resolve(fresh));
  return carryOver(carried, fresh, [...files, ...removed]);
}

async function runAndSettle(
  bench: Bench,
  { check }: Subject,
  earlier: readonly Measurement[],
  files: string[] | undefined,
): Promise<CheckRun> {
  const first = await bench.perform({
    check,
    files,
    doing: files ? `${check.run}, on ${count(files.length, 'affected file')}` : check.run,
  });
  const known = new Set([earlier[0], earlier.at(-1)].flatMap((stage) => (stage ? failuresIn(stage).map(testId) : [])));
  const suspects = failuresIn(first).filter((test) => !known.has(testId(test)));
  return settleFailures(first, suspects, (doing, only = files) => bench.perform({ check, doing, files: only }));
}
