// The last words of a batch, and the same as JSON.

import { quote } from 'shell-quote';
import { isFinished } from '../../chain/queries.ts';
import type { Reason } from '../../chain/run.ts';
import { isForLackOfEvidence } from '../../pipeline/no-evidence.ts';
import { claimBlocks } from '../../protocol/claims.ts';
import { countClaims, verificationOf } from '../../protocol/strength.ts';
import { count, listSome, oneLine } from '../../support/text.ts';
import { pullRequestJson } from '../../views/chain/github.ts';
import { joinWords, localTime } from '../../views/figures.ts';
import { list, nextSection, paragraph, present, section, someOf, suggest, toned } from '../../views/layout/compose.ts';
import type { Document, Item, Suggestion } from '../../views/layout/document.ts';
import { nextCommands } from '../../views/next-commands.ts';
import { STATUS_TONES } from '../../views/status-line.ts';
import { branchCommands } from '../../views/worktree.ts';
import type { JudgedBatch } from '../batch.ts';
import { type BatchTask, isBatchPause, isOver, reasonOf, statusOf } from '../planning/tasks.ts';
import {
  batchLimitText,
  byNeed,
  chosenTasks,
  isStuck,
  limitJson,
  lookOf,
  spentJson,
  standingJson,
  standingText,
  statusText,
  tally,
  tallyText,
  taskCostText,
  titleText,
  totalCostText,
  unprovenText,
} from './facts.ts';

const LONGEST_REASON = 300;
const LAST_LINES_OF_REASON = 6;
const MOST_PENDING = 5;
const MOST_FLAWS = 3;

/** `written` is the file as the user named it. The verdict comes last, since a long list scrolls away. */
export function summaryDocument(batch: JudgedBatch, written: string): Document {
  const tasks = chosenTasks(batch);
  const isPending = (task: BatchTask): boolean => statusOf(task) === 'pending';
  const pending = tasks.filter(isPending).map((task) => ({
    text: titleText(task),
    notes: task.hold && (isStuck(task) ? task.hold.message.split('\n') : [standingText(task)]),
  }));
  const begun = byNeed(tasks.filter((task) => !isPending(task)));
  const unlisted = batch.tasks.flatMap(({ record }) => (!record.listed && record.run) || []);
  const { reason } = batch;
  const resets = reason?.resets_at ? ` It resets at ${localTime(reason.resets_at)}.` : '';
  const cutShort = batch.status === 'failed' && !isRefusal(reason) ? 'No more tasks were started. ' : '';
  const inBatch = isRefusal(reason) ? '\nIn a batch, that flag is `fix_tests: true` on the task.' : '';
  const halt = reason && `${cutShort}${reason.message}${resets}${inBatch}`;
  const status = [toned(STATUS_TONES[batch.status], statusText(batch.status)), toned('warn', unprovenText(tasks))];
  const lines = present<string>([
    tallyText(tasks),
    joinWords([totalCostText(batch), `from commit ${batch.commit.slice(0, 7)}`]),
    batch.status === 'running' && batchLimitText(batch),
    unlisted.length > 0 &&
      `The cost includes ${count(unlisted.length, 'run')} of tasks since removed, changed or begun again: ${listSome(unlisted, 3)}.`,
    reason?.code !== 'stopped' && halt,
  ]).map((line) => paragraph(line));
  return [
    ...section('Tasks', list(begun.map((task) => taskItem(task, batch)))),
    ...section('Not begun', list(someOf(pending, MOST_PENDING + tasks.filter(({ hold }) => hold).length))),
    ...section([`Batch ${batch.file}: `, ...status], lines),
    ...nextSection(nextForBatch(batch, written)),
  ];
}

function isRefusal(reason: Reason | null): boolean {
  return reason !== null && isForLackOfEvidence(reason.message);
}

function taskItem(task: BatchTask, batch: JudgedBatch): Item {
  const status = statusOf(task);
  const { mark, tone } = lookOf(task);
  const reason = reasonOf(task);
  const isToldElsewhere =
    isBatchPause(reason) ||
    reason?.code === 'stopped' ||
    status === 'skipped' ||
    reason?.message === batch.reason?.message ||
    (isRefusal(reason) && isRefusal(batch.reason));
  const landing = task.run?.landing;
  const merged = landing?.is === 'merged' && `merged into ${oneLine(landing.into)}`;
  const facts = joinWords([taskCostText(task), merged || branchOf(task), task.run?.pullRequest?.opened?.url]);
  const isReady = (status === 'approved' || status === 'passed') && !task.run?.pullRequest;
  const later = isReady && !merged ? builtOnIt(task, batch) : undefined;
  const [first, ...others] = nextForTask(task);
  const rework = status === 'needs_attention' ? others.filter(({ command }) => command.includes('--rework')) : [];
  const commands = isReady && task.run ? branchCommands(task.run).slice(-1) : [];
  const next = merged || later ? [] : commands.length > 0 ? commands : present([first, rework]);
  const flaws = task.run?.claims.filter((claim) => claim.status === 'fail' && !claim.twin && !claimBlocks(claim)) ?? [];
  return {
    mark,
    text: [
      `${titleText(task)}\n`,
      toned(tone, standingText(task)),
      toned('dim', facts && ` · ${facts}`),
      reason && !isToldElsewhere ? `\n${reasonText(reason.message)}` : '',
      ...flaws
        .slice(0, MOST_FLAWS)
        .map(({ text }) => toned('warn', `\nFound wrong, but not blocking: ${oneLine(text, LONGEST_REASON)}`)),
      toned('warn', flaws.length > MOST_FLAWS ? `\nand ${flaws.length - MOST_FLAWS} more` : ''),
      toned('dim', later ? `\nThe branch of ${later.record.key} has it too.` : ''),
      toned('accent', next.map(({ command }) => `\n${command}`).join('')),
    ],
  };
}

/** The last step that is ready to merge, and would bring this one along. */
function builtOnIt({ run }: BatchTask, { tasks }: JudgedBatch): BatchTask | undefined {
  return tasks.findLast(
    (task) =>
      ['approved', 'passed'].includes(statusOf(task)) &&
      task.run?.worktree?.commit &&
      task.run.worktree.from.after?.some((step) => step.run === run?.id),
  );
}

/** A long one has its cause in the first line, and its remedy in the last. */
function reasonText(message: string): string {
  const [first = '', ...rest] = message.split('\n').map((line) => oneLine(line, LONGEST_REASON));
  return [first, ...rest.filter(Boolean).slice(-LAST_LINES_OF_REASON)].join('\n');
}

function branchOf({ run }: BatchTask): string | null {
  const hasNothing = run?.undone || (run && isFinished(run.status) && !run.worktree?.commit);
  return hasNothing ? null : (run?.worktree?.branch ?? null);
}

/** Resumed by hand, a run is outside the batch's budget, so that is not advised where the batch would go on with it. */
function nextForTask(task: BatchTask): Suggestion[] {
  const isBatchsToResume = isBatchPause(reasonOf(task)) || ['stopped', 'interrupted'].includes(statusOf(task));
  return task.run && !task.hold && !isBatchsToResume ? nextCommands(task.run) : [];
}

function nextForBatch(batch: JudgedBatch, written: string): Suggestion[] {
  const [file, again] = [quote([written]), quote([written, ...(batch.flags ?? [])])];
  const own = (words: string, why: string): Suggestion => suggest(`batch ${words}`, why);
  if (batch.status === 'running') return [own(`${file} --status`, 'look again'), own(`${file} --stop`, 'end it')];
  if (chosenTasks(batch).every(isOver)) return [];
  if (batch.reason?.code === 'budget') return [own(`${again} --budget USD`, 'go on, with a higher total, or "none"')];
  if (batch.reason?.code === 'quota')
    return [own(`${again} --wait`, 'go on when the quota is back'), own(again, 'try again now')];
  return [own(again, 'go on; nothing finished is repeated')];
}

/** Programs depend on these names: add, but never rename or remove. */
export function summaryJson(batch: JudgedBatch, written: string): Record<string, unknown> {
  const tasks = chosenTasks(batch);
  return {
    file: batch.file,
    status: batch.status,
    reason: batch.reason,
    commit: batch.commit,
    ...limitJson(batch),
    ...spentJson(batch.tasks),
    counts: Object.fromEntries(tally(tasks)),
    tasks: tasks.map(taskJson),
    unlisted: batch.tasks.filter(({ record }) => !record.listed).map(taskJson),
    next: nextForBatch(batch, written),
  };
}

function taskJson(task: BatchTask): Record<string, unknown> {
  return {
    ...standingJson(task),
    verification: task.run && verificationOf(countClaims(task.run.claims)),
    ...spentJson([task]),
    branch: branchOf(task),
    commit: task.run?.worktree?.commit ?? null,
    pull_request: pullRequestJson(task.run?.pullRequest ?? null),
    next: nextForTask(task),
  };
}
