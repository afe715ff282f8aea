// An analyst pays for its reading and no more, so the default pipeline does without one where it has nothing to settle.
import type { Plan } from '../protocol/plan.ts';
import { isPlainlyHard, SLIGHT } from './routing/difficulty.ts';

const LONGEST_TASK = 1500;
const MOST_POINTS = 5;
/** Code in backticks, a call, a name in camel or snake case, a path or a flag. */
const NAMES_CODE = /`[^`]+`|\w\(|\b[a-z]+[A-Z]\w|\w_\w|\w\.[a-z]{1,4}\b|\s--\w/;
const SAYS_RESULT =
  /\b(should|must|expect(s|ed)?|instead|returns?|gives?|prints?|throws?|raises?|panics?|crash(es)?|fails?|wrong(ly)?)\b/;

/** Whether it is short, points at the code, and says what is to come out. */
export function isSmallAndClear(task: string): boolean {
  const points = task.match(/^\s*([-*]|\d+[.)])\s/gm) ?? [];
  if (task.length > LONGEST_TASK || points.length > MOST_POINTS || isPlainlyHard(task)) return false;
  return NAMES_CODE.test(task) && [SAYS_RESULT, SLIGHT].some((words) => words.test(task.toLowerCase()));
}

/** The plan as it is to run for this task. */
export function planFor({ plan, task }: { plan: Plan; task: string }): Plan {
  const [first, ...rest] = plan.stages;
  return first?.unlessSmall && isSmallAndClear(task) ? { ...plan, stages: rest, skipped: first.name } : plan;
}
