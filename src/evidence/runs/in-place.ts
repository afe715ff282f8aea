import { type Measurement, testId } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';
import { textOf } from '../checks/project-files.ts';
import { affectedTests, carryOver, runToCarry } from './affected.ts';
import { type CheckRun, failuresIn, showsNothing } from './check-run.ts';
import { confirmStored, filesOf, type Rerun, settleFailures } from './reruns.ts';
import type { Subject, Workbench } from './workbench.ts';

/** A check in the working tree, and what it showed. */
export interface Result {
  subject: Subject;
  run: CheckRun;
}

export function runBase(workbench: Workbench, subject: Subject): Promise<CheckRun> {
  const { check, tree } = subject;
  const rerun = rerunOf(workbench, subject, undefined);
  const make = async (): Promise<CheckRun> => {
    const stored = await workbench.fromEarlierRun(subject);
    const confirmed = stored && (await confirmStored(stored, rerun));
    if (confirmed) return confirmed;
    const first = await workbench.perform({ check, doing: check.run, where: { tree }, coverage: true });
    // A test that only coverage turns red would pass for an old failure, and so hide a real one.
    return first.coverage === null ? first : settleFailures(first, failuresIn(first), rerun);
  };
  return workbench.once(subject.state, make, showsNothing);
}

/** Without coverage, which slows code and rewrites it, and so may be what failed a test. */
function rerunOf(workbench: Workbench, { check, tree }: Subject, files: string[] | undefined): Rerun {
  return (doing, only = files) => workbench.perform({ check, doing, files: only, where: { tree }, coverage: false });
}

export function runWhole(workbench: Workbench, subject: Subject, earlier: readonly Measurement[]): Promise<CheckRun> {
  return workbench.once(subject.state, () => runAndSettle(workbench, subject, earlier, undefined), showsNothing);
}

/** Runs the test files that the last changes can reach, and keeps the other results. Runs the whole where in doubt. */
export async function runAffected(
  workbench: Workbench,
  subject: Subject,
  earlier: readonly Measurement[],
): Promise<CheckRun> {
  const { repository } = workbench;
  const last = earlier.at(-1);
  const carried = last && runToCarry(last, subject.check.name);
  if (!last || !carried || (await workbench.recall(subject.state))) return runWhole(workbench, subject, earlier);
  const changes = await repository.changes(await workbench.withByProducts(last.tree), subject.tree);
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
  if (files === undefined) return runWhole(workbench, subject, earlier);
  const removed = changes.filter(({ after }) => after === null).map(({ path }) => path);
  if (files.length === 0)
    return carryOver(carried, { ...carried, outcome: 'passed', tests: [], unloaded: [] }, removed);
  const fresh = await workbench.once(
    [subject.state, files],
    () => runAndSettle(workbench, subject, earlier, files),
    showsNothing,
  );
  // The runner could not be held to these files, so this is the result of the whole.
  if (fresh.whole) return workbench.once(subject.state, () => Promise.resolve(fresh), showsNothing);
  return carryOver(carried, fresh, [...files, ...removed]);
}

async function runAndSettle(
  workbench: Workbench,
  subject: Subject,
  earlier: readonly Measurement[],
  files: string[] | undefined,
): Promise<CheckRun> {
  const { check, tree } = subject;
  const first = await workbench.perform({
    check,
    files,
    where: { tree },
    coverage: files === undefined,
    doing: files ? `${check.run}, on ${count(files.length, 'affected file')}` : check.run,
  });
  const known = new Set([earlier[0], earlier.at(-1)].flatMap((stage) => (stage ? failuresIn(stage).map(testId) : [])));
  const suspects = failuresIn(first).filter((test) => !known.has(testId(test)));
  return settleFailures(first, suspects, rerunOf(workbench, subject, files));
}
