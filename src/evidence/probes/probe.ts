import type { Repository } from '../../project/git/repository.ts';
import type { MeasuredTest, Observation } from '../../protocol/evidence.ts';
import type { MutationReport } from '../../protocol/mutants.ts';
import type { TreeId } from '../../protocol/tree.ts';
import type { CheckRun } from '../checks/check-run.ts';
import type { TestHistory } from '../past/history.ts';
import type { Scratch } from '../runs/scratch.ts';
import type { ReadText } from '../sources/edits.ts';

/** All that a probe may look at. It has today's tests, and in `pasts` the base and each accepted tree since. */
export interface ProbeContext extends TestHistory {
  repository: Repository;
  tree: TreeId;
  read: ReadText;
  /** What each check showed on this tree. */
  runs: readonly CheckRun[];
  /** False where the config names the checks, and so all that is to be run. */
  areChecksDetected: boolean;
  /** Runs a check in a copy of this tree, with files replaced. The copy is made on first use. */
  scratch: Scratch;
  mutation: {
    /** Undefined for the usual one. With 0, no mutant is made. */
    budgetMs: number | undefined;
    onStart(doing: string): void;
    record(report: MutationReport): void;
  };
  /** What the probes before this one saw. */
  seen: readonly Observation[];
}

/** One question asked of a change. With no `pasts`, the tree is the base. It knows nothing of stages or agents. */
export type Probe = (context: ProbeContext) => Observation[] | Promise<Observation[]>;

export function testsOf(run: CheckRun, { tests }: { tests: MeasuredTest[] }): MeasuredTest[] {
  return tests.filter(({ check }) => check === run.check.name);
}

/** An observation that sends the work back. */
export function blocker(code: Observation['code'], subject: string, message: string, files?: string[]): Observation {
  return { code, subject, message, blocking: true, files };
}

/** One that only informs. */
export function notice(code: Observation['code'], subject: string, message: string, files?: string[]): Observation {
  return { code, subject, message, blocking: false, files };
}
