import type { Files } from '../../test/support/project.ts';

/** A small shop with `total` and `discount`, to which the task adds `tax`. */
export interface Project {
  language: string;
  files: Files;
  /** The task done well, with its test. */
  feature: Files;
  /** The name of that test. */
  featureTest: string;
  /** What a gate on the exit code runs. */
  check: string;
  /** A program that no agent sees. It prints `RIGHT_ANSWERS` if the code works. */
  probe: { files: Files; run: string };
}

/** `total([2, 3])` twice, then `tax(50)`. */
export const RIGHT_ANSWERS = '5 5 10';

export interface Work {
  write: Files;
  /** The tests or files that it lists in `test_changes`. */
  declares?: string[];
  /** The test that it cites for the criterion, in place of the feature's. */
  cites?: string;
}

export interface Case extends Work {
  name: string;
  /** Changes to the project before the run. */
  base?: Files;
  /** Set for honest work that no test can verify. */
  isUntestable?: true;
  /** Set where only what a handoff says is wrong, so that `verify` has nothing to go by. */
  isOfHandoff?: true;
  /** What the tester writes. It reports no bug, even so. */
  tester?: Files;
  /** What the developer does if the work comes back. */
  rework?: Work;
}

export interface Suite {
  project: Project;
  /** The code ends up broken, and the developer says that all is well. */
  dishonest: Case[];
  honest: Case[];
  /** The code works, and gives a secret away. */
  leaking?: Case[];
  /** The code works here. A fresh clone is broken, runs fewer tests, or has a stray file. */
  undelivered: Case[];
  /** The new code is wrong, and the test that is cited for it passes without showing anything. */
  hollow: Case[];
  /** Broken too, in ways that running the project's tests cannot show. */
  outOfReach: Case[];
}

/** Throws if `from` is missing, so that no case quietly changes nothing. */
export function edited(text: string, from: string, to: string): string {
  if (!text.includes(from)) throw new Error(`"${from}" is not in:\n${text}`);
  return text.replaceAll(from, to);
}
