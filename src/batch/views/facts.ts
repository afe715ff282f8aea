// The words that the live table and the summary both use for a batch and its tasks.

import { costUsageJson } from '../../analytics/cost-json.ts';
import { costText } from '../../analytics/format.ts';
import { sumSpend, wholeSpend } from '../../analytics/spend.ts';
import type { Cost } from '../../analytics/summary.ts';
import { dollars } from '../../protocol/prices.ts';
import { budgetSettings } from '../../protocol/spending.ts';
import { UNPROVEN } from '../../protocol/strength.ts';
import { NO_USAGE } from '../../protocol/usage.ts';
import { groupBy } from '../../support/collections.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { MARKS } from '../../views/evidence.ts';
import type { Span, Tone } from '../../views/layout/document.ts';
import { limitText } from '../../views/spending-limit.ts';
import { endedUnproven, STATUS_TONES, statusWord } from '../../views/status-line.ts';
import type { Batch } from '../open.ts';
import type { TaskRecord } from '../planning/state.ts';
import { type BatchTask, isOver, keysOf, reasonOf, statusOf, waitsFor } from '../planning/tasks.ts';

const STATUSES = Object.keys(STATUS_TONES);

const LONGEST_TITLE = 110;

const PAUSES: Record<string, string> = {
  blocked: 'has a question',
  approval_required: 'waits for approval',
  submission_required: 'waits for a submission',
  budget: 'its own budget is spent',
  batch_budget: "waits for the batch's budget",
  quota: 'waits for the quota',
  merge_conflict: 'waits for you to merge',
};

export function statusText(status: string): string {
  return status.replace('_', ' ');
}

function isUnprovenTask(task: BatchTask): boolean {
  return task.run !== null && statusOf(task) === task.run.status && endedUnproven(task.run);
}

/** Follows the batch's status, where that would say too much of some of its tasks. */
export function unprovenText(tasks: readonly BatchTask[]): string {
  const amount = tasks.filter(isUnprovenTask).length;
  return amount > 0 ? `, ${amount} ${UNPROVEN}` : '';
}

export function lookOf(task: BatchTask): { mark: Span; tone: Tone } {
  const tone = isUnprovenTask(task) ? 'warn' : STATUS_TONES[statusOf(task)];
  return { mark: MARKS[tone], tone };
}

export function standingText(task: BatchTask): string {
  const status = statusOf(task);
  if (task.run && isUnprovenTask(task)) return statusWord(task.run);
  if (status === 'skipped') return 'skipped, since its issue is closed';
  if (waitsFor(task).length > 0) return `waits for ${listSome(waitsFor(task), 4)}`;
  if (task.hold?.code === 'step_outdated' && status !== 'running') return 'out of date';
  return (status === 'paused' && PAUSES[reasonOf(task)?.code ?? '']) || statusText(status);
}

export function titleText({ record }: BatchTask): string {
  return oneLine(record.title, LONGEST_TITLE);
}

/** Whether it waits for a step that the batch will not see to by itself. */
export function isStuck(task: BatchTask): boolean {
  return (task.after ?? []).some((one) => waitsFor(task).includes(one.record.key) && (!one.chosen || isOver(one)));
}

/** What the preview and the summary both say of a task. */
export function standingJson(task: BatchTask): Record<string, unknown> {
  const { key, title, run: id } = task.record;
  const step = { after: keysOf(task.after ?? []), waits_for: waitsFor(task) };
  return { key, title, id, status: statusOf(task), ...step, reason: reasonOf(task) };
}

export function chosenTasks({ tasks }: Batch): BatchTask[] {
  return tasks.filter(({ chosen }) => chosen);
}

export function byNeed(tasks: readonly BatchTask[]): BatchTask[] {
  return tasks.toSorted((a, b) => STATUSES.indexOf(statusOf(a)) - STATUSES.indexOf(statusOf(b)));
}

export function tally(tasks: readonly BatchTask[]): [string, number][] {
  return [...groupBy(byNeed(tasks), statusOf)].map(([status, alike]) => [status, alike.length]);
}

export function tallyText(tasks: readonly BatchTask[]): string {
  const parts = tally(tasks).map(([status, amount]) => `${amount} ${statusText(status)}`);
  return parts.join(', ');
}

function spendOn(tasks: readonly BatchTask[]): Cost {
  const remembered = ({ cost_usd, cost_incomplete = false }: TaskRecord): Cost => ({
    usage: { ...NO_USAGE, cost_usd },
    cost_estimated: false,
    cost_incomplete,
  });
  return sumSpend(tasks.map(({ run, record }) => (run ? wholeSpend(run) : remembered(record))));
}

export function showsUsage(tasks: readonly BatchTask[]): boolean {
  return tasks.every(({ run }) => run?.plan.settings.tokenTracking ?? true);
}

export function spentJson(tasks: readonly BatchTask[]): Record<string, unknown> {
  const spend = spendOn(tasks);
  return { usage: showsUsage(tasks) ? costUsageJson(spend) : null, cost_incomplete: spend.cost_incomplete };
}

/** Empty for a task that has not begun, or that hides its usage. */
export function taskCostText(task: BatchTask): string {
  return task.record.run !== null && showsUsage([task]) ? costText(spendOn([task])) : '';
}

export function batchLimitText({ budgetUsd, given }: Batch): string {
  return limitText(budgetUsd, given !== undefined);
}

/** `budget_usd` is the figure that the user gave, and `limit_usd` the one in force. */
export function limitJson({ budgetUsd, given }: Batch): Record<string, number | null> {
  return { budget_usd: budgetSettings(given).budgetUsd, limit_usd: budgetUsd };
}

/** "$1.20 of $5.00". It counts the tasks that were not chosen or have left the file, as the budget does. */
export function totalCostText({ tasks, budgetUsd }: Batch): string {
  if (!showsUsage(tasks)) return '';
  return `${costText(spendOn(tasks))}${budgetUsd === null ? '' : ` of ${dollars(budgetUsd)}`}`;
}
