// What passes between the `both` command and the engine. It goes by files, which every sandbox lets through.
import type { PythonOrigin } from '../../project/copy/python.ts';

/** Beside the copy. A call has the copy to itself for as long as it keeps touching its question there. */
export const QUESTIONS = 'neuralrelay-questions';
export const TOUCH_MS = 1000;

export interface Question {
  words: string[];
  cwd: string;
}

export type Answer = BaseCopy | { obstacle: string };

export interface BaseCopy {
  top: string;
  /** The ignored folders that it lacks, since they may have been built from today's source. */
  lacking: string[];
  /** Unless the tests are known to need it, it is run only once one of those folders is missed. */
  build?: { run: string; folder: string; isNeeded: boolean };
  /** How today's source may have reached the copy, by where Python's code turns out to come from. */
  leaks: Record<PythonOrigin, string | null>;
  variables: Record<string, string>;
  isTestRun: boolean;
  notes: string[];
}
