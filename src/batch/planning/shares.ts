// One budget among tasks that run at once. Each is given a ceiling, and the ceilings never add up to more than the budget.

import { ROUNDING_USD } from '../../pipeline/budget.ts';
import { sum } from '../../support/collections.ts';
import { type BatchTask, isOver, ownLimitUsd, spentOn } from './tasks.ts';

/** With less than this a run would pause before its first request. */
const LEAST_SHARE_USD = 10 * ROUNDING_USD;

export interface Grant {
  task: BatchTask;
  /** The most that its run may have cost in all. Undefined with no budget. */
  ceilingUsd: number | undefined;
}

/** What is neither spent nor promised to a task at work. */
function freeUsd(budgetUsd: number, tasks: readonly BatchTask[]): number {
  return tasks.reduce((free, task) => free - Math.max(spentOn(task), task.job?.ceilingUsd ?? 0), budgetUsd);
}

export function isSpent(budgetUsd: number, tasks: readonly BatchTask[]): boolean {
  return tasks.every(({ job }) => job === null) && freeUsd(budgetUsd, tasks) < LEAST_SHARE_USD;
}

/**
 * Divides the free money among as many of `candidates` as it is likely to see through, since a few finished tasks are
 * worth more than many begun. With nothing at work, the first gets whatever is left.
 */
export function share(budgetUsd: number, tasks: readonly BatchTask[], candidates: readonly BatchTask[]): Grant[] {
  let free = freeUsd(budgetUsd, tasks);
  const usual = usualUsd(tasks);
  const limitOf = (task: BatchTask): number => Math.max(ownLimitUsd(task), LEAST_SHARE_USD);
  const idle = tasks.every(({ job }) => job === null);
  const funded: BatchTask[] = [];
  let needed = 0;
  for (const task of candidates) {
    needed += Math.min(usual, limitOf(task));
    if (needed <= free || (idle && funded.length === 0 && free >= LEAST_SHARE_USD)) funded.push(task);
  }

  // The tasks with the lowest budgets of their own go first, so that what they cannot use is left to the others.
  const ceilings = new Map<BatchTask, number>();
  for (const task of funded.toSorted((a, b) => Math.sign(limitOf(a) - limitOf(b)) || 0)) {
    const amount = Math.min(limitOf(task), free / (funded.length - ceilings.size));
    ceilings.set(task, spentOn(task) + amount);
    free -= amount;
  }
  return funded.map((task) => ({ task, ceilingUsd: ceilings.get(task) }));
}

/** By the tasks that have finished, or until some have, by the estimates. */
function usualUsd(tasks: readonly BatchTask[]): number {
  const spent = tasks.filter((task) => task.record.run !== null && isOver(task)).map(spentOn);
  const costs = spent.length > 0 ? spent : tasks.flatMap(({ estimate }) => estimate?.usualUsd ?? []);
  return Math.max(costs.length > 0 ? sum(costs) / costs.length : 0, LEAST_SHARE_USD);
}
