import { summariseRun } from '../analytics/summarise.ts';
import { openChain } from '../chain/open.ts';
import type { Run } from '../chain/run.ts';
import { type ChainStore, chainFolder, isChainId, listChainIds } from '../chain/store.ts';
import { recordsOf } from '../pipeline/routing/situation.ts';
import { type History, mergeRecords } from '../protocol/history.ts';
import { errorMessage } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { type CacheEntry, cacheKey, pruneCache, readCached, writeCached } from './summary-cache.ts';

type Summarised =
  | ({ kind: 'summary'; id: string } & CacheEntry)
  /** Damaged, or in a newer format. */
  | { kind: 'unreadable'; id: string; problem: string };

/** The entries that a long-lived process has read, by id, so that it need only look at each journal's times. */
export type Remembered = Map<string, { key: string; entry: CacheEntry }>;

/** For the router. Older runs were made by other models, on other code. */
const RUNS_IN_HISTORY = 100;
/** Runs of `verify` tell it nothing, and may be many. */
const MOST_LOOKED_AT = 1000;

export function readHistory(store: ChainStore): History {
  const records: History[] = [];
  for (const id of listChainIds(store).slice(-MOST_LOOKED_AT).toReversed()) {
    const run = summaryOf(store, id);
    if (run?.kind === 'summary' && !['verify', 'plan'].includes(run.summary.command ?? ''))
      records.unshift(run.records);
    if (records.length === RUNS_IN_HISTORY) break;
  }
  return mergeRecords(records.flat());
}

/** Oldest first, one at a time. A run that has not begun is left out. */
export function* summariesOf(store: ChainStore, remembered?: Remembered): Generator<Summarised> {
  const ids = new Set(listChainIds(store));
  pruneCache(store, ids);
  for (const id of remembered?.keys() ?? []) if (!ids.has(id)) remembered?.delete(id);
  for (const id of ids) {
    const found = summaryOf(store, id, remembered);
    if (found) yield found;
  }
}

/** Undefined where there is no such run, or it has not begun. */
export function summaryOf(store: ChainStore, id: string, remembered?: Remembered): Summarised | undefined {
  if (!isChainId(id)) return undefined;
  const key = cacheKey(store, id);
  const known = remembered?.get(id);
  const cached = key && (known?.key === key ? known.entry : readCached(store, id, key));
  if (cached) {
    remembered?.set(id, { key, entry: cached });
    return { kind: 'summary', id, ...cached };
  }

  const chain = openChain(store, id);
  if (chain.kind === 'empty') return undefined;
  if (chain.kind === 'unreadable') return chain;
  const { run } = chain;
  const found = summaryOfOpened(store, id, run);
  // These depend on whether a process is alive or on other files, which can change while the journal does not.
  const lasts = run.status !== 'running' && run.status !== 'interrupted' && !run.selfReported;
  if (key && lasts && found.kind === 'summary') {
    const entry = { summary: found.summary, task: found.task, records: found.records };
    writeCached(store, id, key, entry);
    remembered?.set(id, { key, entry });
  }
  return found;
}

/** For a caller that has already read the journal. */
export function summaryOfOpened(store: ChainStore, id: string, run: Run): Summarised {
  try {
    // A chain that was copied or renamed is known by its folder, as it is to every command.
    const entry = { summary: summariseRun({ ...run, id }), task: run.task, records: recordsOf(run) };
    if (!isWhole(entry)) throw new Error('An event in its journal lacks a figure.');
    return { kind: 'summary', id, ...entry };
  } catch (error) {
    return { kind: 'unreadable', id, problem: oneLine(`${chainFolder(store, id)} is damaged. ${errorMessage(error)}`) };
  }
}

/** One NaN would spoil every sum that it entered. */
function isWhole(value: unknown): boolean {
  if (typeof value === 'number') return Number.isFinite(value) && value >= 0;
  return typeof value === 'object' && value !== null ? Object.values(value).every(isWhole) : value !== undefined;
}
