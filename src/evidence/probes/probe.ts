import type { Repository } from '../../project/git/repository.ts';
import type { FindingCode, MeasuredTest, Observation } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import type { CheckRun } from '../checks/check-run.ts';
import type { Past, TestHistory } from '../past/history.ts';
import { filesOf, passedIn } from '../runs/reruns.ts';
import { type Scratch, UNCHANGED } from '../runs/scratch.ts';
import type { ReadText } from '../sources/edits.ts';
import type { Trees } from './trees.ts';

/** All that a probe may look at. It has today's tests, and in `pasts` the base and each accepted tree since. */
export interface ProbeContext extends TestHistory {
  base: Past;
  repository: Repository;
  tree: TreeId;
  read: ReadText;
  trees: Trees;
  /** What each check showed on this tree. */
  runs: readonly CheckRun[];
  /** False where the config names the checks, and so all that is to be run. */
  areChecksDetected: boolean;
  /** Runs a check in a copy of this tree, with files replaced. The copy is made on first use. */
  scratch: Scratch;
  /** What the probes before this one saw. */
  seen: readonly Observation[];
}

/** For a probe that is asked of each check in turn. `tests` are that check's own. */
export interface CheckContext extends ProbeContext {
  run: CheckRun;
}

/** What the base has too, when there is not yet one to compare with. */
export type TreeContext = Pick<ProbeContext, 'repository' | 'runs' | 'tests'> & { base?: Past };

/** One question asked of a change. It knows nothing of stages or agents. */
export type Probe = (context: ProbeContext) => Observation[] | Promise<Observation[]>;

const NOT_GREEN: FindingCode[] = ['test_newly_failing', 'test_did_not_load', 'check_failed', 'test_not_run'];

/** Whether a test or a check newly fails. That cannot be declared, so this tree will not be the last to be asked. */
export function hasNewFailure(seen: readonly Observation[]): boolean {
  return seen.some(({ code, blocking }) => blocking && NOT_GREEN.includes(code));
}

export function testsOf(run: CheckRun, { tests }: { tests: MeasuredTest[] }): MeasuredTest[] {
  return tests.filter(({ check }) => check === run.check.name);
}

/** Those that pass in a copy with nothing replaced. Any other may have failed a trial only for being in a copy. */
export async function passingInCopy(
  tests: readonly MeasuredTest[],
  check: Check,
  scratch: Scratch,
): Promise<MeasuredTest[]> {
  return tests.length === 0 ? [] : passedIn(await scratch.run(check, { ...UNCHANGED, files: filesOf(tests) }), tests);
}

/** An observation that sends the work back. */
export function blocker(code: FindingCode, subject: string, message: string, files?: string[]): Observation {
  return { code, subject, message, blocking: true, files };
}

/** One that only informs. */
export function notice(code: FindingCode, subject: string, message: string, files?: string[]): Observation {
  return { code, subject, message, blocking: false, files };
}
