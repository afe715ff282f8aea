// Puts a batch together from its file, its state and its runs. Writes no state.

import type { ChainStore } from '../chain/store.ts';
import { quote } from '../config/problems.ts';
import { didYouMean } from '../config/spelling.ts';
import { tipOfBase } from '../github/target.ts';
import { unlessGitFails } from '../project/git/command.ts';
import { commitAt } from '../project/worktrees/linked.ts';
import { type Budget, budgetOf, sharedLimitUsd } from '../protocol/spending.ts';
import { UserError } from '../support/errors.ts';
import type { BatchEntry, BatchFile } from './batch-file.ts';
import { type BatchTask, isOver, ownBudget } from './planning/tasks.ts';
import { type BatchPlace, batchPlace, findState, readState } from './state-file.ts';
import { loadTasks } from './tracker.ts';

export interface BatchRequest {
  store: ChainStore;
  list: BatchFile;
  /** The key of the one task to run. */
  only?: string;
  /** A new total, in place of the one that the batch has. */
  budgetUsd?: Budget;
  /** Whether entries that do not say are to end in pull requests. */
  pr?: boolean;
  /** The branch on GitHub that tasks start from, and that their pull requests go to. */
  base?: string;
  /** Those to give again to go on. Absent where the batch is only shown or stopped. */
  flags?: string[];
}

export interface Batch extends BatchPlace {
  store: ChainStore;
  commit: string;
  /** As the user gave it, if they did. */
  given: Budget | undefined;
  /** The limit in force: that, or the default for its tasks. Null where it is lifted. */
  budgetUsd: number | null;
  flags?: string[];
  /** One for each entry, in the file's order, and then those that have left the file. */
  tasks: BatchTask[];
}

export async function openBatch(request: BatchRequest): Promise<Batch> {
  const { store, list, only, base } = request;
  const state = readState(findState(store.root, list).folder);
  const known = state?.tasks ?? [];
  const tasks = loadTasks(store, known, list.entries, only === undefined ? only : entryFor(only, list));
  // Tasks that belong together start from one commit. Those added once all the others are over start from today's.
  const added = tasks.filter(({ record }) => record.listed && !known.some(({ digest }) => digest === record.digest));
  const earlier = tasks.filter(
    (task) => task.record.listed && task.record.closed_issue === null && !added.includes(task),
  );
  const isUnderWay = earlier.some(({ record }) => record.run !== null) && !earlier.every(isOver);
  const keepsCommit = isUnderWay || (earlier.length > 0 && added.length === 0 && earlier.every(isOver));
  const latest = (): Promise<string> => (base === undefined ? headOf(store.root) : tipOfBase(store.root, base));
  const commit = state && keepsCommit ? state.commit : await latest();
  const given = request.budgetUsd ?? budgetOf({ budgetUsd: state?.budget_usd ?? null, unlimited: state?.unlimited });
  const budgetUsd = state?.limit_usd === undefined ? limitOf({ given, tasks }) : state.limit_usd;
  const flags = request.flags ?? state?.flags;
  return { ...batchPlace(store.root, list.file), store, commit, given, budgetUsd, flags, tasks };
}

export function limitOf({ given, tasks }: Pick<Batch, 'given' | 'tasks'>): number | null {
  return sharedLimitUsd(given, tasks.map(ownBudget));
}

function entryFor(key: string, { entries }: BatchFile): BatchEntry {
  const entry = entries.find((one) => one.key.toLowerCase() === key.toLowerCase());
  if (entry) return entry;
  const keys = entries.map((one) => one.key);
  throw new UserError(`--only: no task has the key ${quote(key)}.${didYouMean(key, keys)} --dry-run lists the keys.`);
}

async function headOf(root: string): Promise<string> {
  const head = await unlessGitFails(commitAt(root, 'HEAD'));
  if (head !== null) return head;
  throw new UserError(
    'A batch gives each task a branch, so it needs a git repository with a commit. Commit the project first.',
  );
}
