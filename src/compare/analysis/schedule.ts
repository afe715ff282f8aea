import type { Arm } from '../arms.ts';
import type { ComparedTask } from '../compare-file.ts';

export interface TrialSlot {
  task: ComparedTask;
  arm: Arm;
  /** From 1. */
  repeat: number;
}

/**
 * The arms do each task back to back, so that drift in the service meets them alike. Their order is reversed from one
 * task or repeat to the next, and rotated every other time, so that none always finds the cache that another warmed.
 */
export function interleave(tasks: readonly ComparedTask[], arms: readonly Arm[], repeats: number): TrialSlot[] {
  const orderAt = (turn: number): Arm[] => {
    const shift = Math.floor(turn / 2) % arms.length;
    const rotated = [...arms.slice(shift), ...arms.slice(0, shift)];
    return turn % 2 === 0 ? rotated : rotated.toReversed();
  };
  const round = (done: number): TrialSlot[] =>
    tasks.flatMap((task, at) => orderAt(done + at).map((arm) => ({ task, arm, repeat: done + 1 })));
  return Array.from({ length: repeats }, (_, done) => round(done)).flat();
}
