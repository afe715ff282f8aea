// A batch's tasks, kept true to their runs' journals whoever writes those.

import { statSync } from 'node:fs';
import { join } from 'node:path';
import { wholeSpend } from '../analytics/spend.ts';
import { readJournal } from '../chain/journal.ts';
import { JOURNAL_FILE } from '../chain/layout.ts';
import { openChain } from '../chain/open.ts';
import { isFinished } from '../chain/queries.ts';
import { type ChainStore, chainFolder, listChainIds } from '../chain/store.ts';
import { showsLife } from '../processes/heartbeat.ts';
import type { BatchEntry } from './batch-file.ts';
import { NOT_BEGUN, reconcile, type TaskRecord } from './planning/state.ts';
import type { BatchTask } from './planning/tasks.ts';

/** Some file systems keep times to two seconds. */
const CLOCK_SLACK_MS = 2000;

/** One for each entry, in the file's order, and then those that have left the file. `only` is the one to run. */
export function loadTasks(
  store: ChainStore,
  known: readonly TaskRecord[],
  entries: readonly BatchEntry[],
  only: BatchEntry | undefined,
): BatchTask[] {
  const records = known.flatMap((record) => startOver(store, { ...record, run: runOf(store, record) }));
  const tasks: BatchTask[] = reconcile(records, entries).map((record, at) => ({
    record,
    entry: entries[at],
    run: null,
    chosen: record.listed && (only === undefined || only === entries[at]),
    budgetUsd: entries[at]?.options.budget_usd ?? null,
    job: null,
    tried: false,
  }));
  for (const task of tasks) {
    task.after = task.entry?.after.flatMap((earlier) => tasks[earlier] ?? []);
    refreshTask(store, task);
  }
  return tasks;
}

/** Reads its journal, if that has changed. */
export function refreshTask(store: ChainStore, task: BatchTask): void {
  const { run: id } = task.record;
  if (id === null) return;
  const size = statSync(journalOf(store, id), { throwIfNoEntry: false })?.size ?? 0;
  const died = task.run?.status === 'running' && !task.job && !showsLife(task.run.process, journalOf(store, id));
  if (size === task.journalSize && !died) return;
  task.journalSize = size;
  readRun(store, task, id);
}

/** Reads what a job has left of its task, even if its process died before it could name its run. */
export function endJob(store: ChainStore, task: BatchTask): void {
  task.job = null;
  task.record = { ...task.record, run: runOf(store, task.record), launch: null };
  if (task.record.run !== null) readRun(store, task, task.record.run);
}

function readRun(store: ChainStore, task: BatchTask, id: string): void {
  const chain = openChain(store, id);
  if (chain.kind !== 'run' || chain.run.selfReported) {
    const problem = chain.kind === 'unreadable' ? chain.problem : `The folder of run ${id} has been deleted.`;
    task.run = null;
    task.record.error = hasFinished(task.record) ? null : problem;
    return;
  }
  const { run } = chain;
  const { status, error, cost_usd: costBefore } = task.record;
  const { usage, cost_incomplete } = wholeSpend(run);
  const cost = usage.cost_usd;
  const hasMoved = run.status !== status || cost !== costBefore || run.pullRequest?.status === 'published';
  task.run = run;
  task.record = { ...task.record, status: run.status, cost_usd: cost, cost_incomplete, error: hasMoved ? null : error };
}

function hasFinished({ status }: TaskRecord): boolean {
  return status !== null && isFinished(status);
}

function journalOf(store: ChainStore, id: string): string {
  return join(chainFolder(store, id), JOURNAL_FILE);
}

/** Its run, or else the one that a launched process began, if it got that far. A journal's first event names its process. */
function runOf(store: ChainStore, { run, launch }: TaskRecord): string | null {
  if (run !== null || launch === null) return run;
  const isLaunched = (id: string): boolean => {
    const file = journalOf(store, id);
    const writtenAt = statSync(file, { throwIfNoEntry: false })?.mtimeMs ?? 0;
    if (writtenAt < Date.parse(launch.at) - CLOCK_SLACK_MS || openChain(store, id).kind !== 'run') return false;
    const [first] = readJournal(file).events;
    return first?.type === 'run_started' && first.process.pid === launch.pid && first.at >= launch.at;
  };
  return listChainIds(store).find(isLaunched) ?? null;
}

/** An unfinished task whose run was undone or deleted begins again. No entry can claim that run, and its cost still counts. */
function startOver(store: ChainStore, record: TaskRecord): TaskRecord[] {
  if (record.run === null) return [record];
  const chain = openChain(store, record.run);
  const isDropped =
    chain.kind === 'run'
      ? chain.run.undone !== null && !isFinished(chain.run.status)
      : chain.kind === 'empty' && !hasFinished(record);
  const dropped = { ...record, digest: '' };
  return isDropped && record.digest !== '' ? [{ ...record, ...NOT_BEGUN }, dropped] : [record];
}
