// A batch's tasks, kept true to their runs' journals whoever writes those.
import { statSync } from 'node:fs';
import { join } from 'node:path';
import { readJournal } from '../chain/journal.ts';
import { JOURNAL_FILE } from '../chain/layout.ts';
import { openChain } from '../chain/open.ts';
import { isFinished, runUsage } from '../chain/queries.ts';
import { type ChainStore, chainFolder, listChainIds } from '../chain/store.ts';
import { isAlive } from '../processes/identity.ts';
import type { BatchEntry } from './batch-file.ts';
import { NOT_BEGUN, reconcile, type TaskRecord } from './planning/state.ts';
import type { BatchTask } from './planning/tasks.ts';

/** Some file systems keep times to two seconds. */
const CLOCK_SLACK_MS = 2000;

export class TaskTracker {
  /** One for each entry, in the file's order, and then those that have left the file. */
  readonly tasks: BatchTask[];
  /** The keys of the entries that the state did not know. */
  readonly added: string[];
  readonly #store: ChainStore;
  readonly #journalSizes = new Map<string, number>();

  constructor(store: ChainStore, known: readonly TaskRecord[], entries: readonly BatchEntry[], only?: BatchEntry) {
    this.#store = store;
    const records = known.map((record) => ({ ...record, run: record.run ?? findLaunched(store, record) }));
    this.tasks = reconcile(
      records.flatMap((record) => startOver(store, record)),
      entries,
    ).map((record, at) => ({
      record,
      run: null,
      chosen: record.listed && (only === undefined || only === entries[at]),
      budgetUsd: entries[at]?.options.budget_usd ?? null,
      job: null,
      tried: false,
    }));
    this.added = entries.filter((entry) => !known.some(({ digest }) => digest === entry.digest)).map(({ key }) => key);
    this.refresh();
  }

  /** Reads the journals that have changed. */
  refresh(): void {
    for (const task of this.tasks) {
      const { run: id } = task.record;
      if (id === null) continue;
      const size = statSync(journalOf(this.#store, id), { throwIfNoEntry: false })?.size ?? 0;
      const died = task.run?.status === 'running' && !task.job && !isAlive(task.run.process);
      if (size === this.#journalSizes.get(id) && !died) continue;
      this.#journalSizes.set(id, size);
      this.#read(task, id);
    }
  }

  /** Reads what a job has left of its task, even if its process died before it could name its run. */
  settle(task: BatchTask): void {
    task.record = { ...task.record, run: task.record.run ?? findLaunched(this.#store, task.record), launch: null };
    if (task.record.run !== null) this.#read(task, task.record.run);
  }

  #read(task: BatchTask, id: string): void {
    const chain = openChain(this.#store, id);
    if (chain.kind !== 'run' || chain.run.selfReported) {
      const problem = chain.kind === 'unreadable' ? chain.problem : `The folder of run ${id} has been deleted.`;
      task.run = null;
      task.record = { ...task.record, error: hasFinished(task.record) ? null : problem };
      return;
    }
    const { run } = chain;
    const { status, error, cost_usd: costBefore } = task.record;
    const cost = runUsage(run).cost_usd;
    const hasMoved = run.status !== status || cost !== costBefore || run.pullRequest?.status === 'published';
    task.run = run;
    task.record = { ...task.record, status: run.status, cost_usd: cost, error: hasMoved ? null : error };
  }
}

function hasFinished({ status }: TaskRecord): boolean {
  return status !== null && isFinished(status);
}

function journalOf(store: ChainStore, id: string): string {
  return join(chainFolder(store, id), JOURNAL_FILE);
}

/** The run that a launched process began, if it got that far. A journal's first event names its process. */
function findLaunched(store: ChainStore, { launch }: TaskRecord): string | null {
  if (launch === null) return null;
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
  if (!isDropped || record.digest === '') return [record];
  return [
    { ...record, ...NOT_BEGUN },
    { ...record, digest: '' },
  ];
}
