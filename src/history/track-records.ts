import { type ChainStore, listChainIds } from '../chain/store.ts';
import { type History, mergeRecords } from '../protocol/history.ts';
import { summaryOf } from './summaries.ts';

/** Older runs were made by other models, on other code. */
const RUNS_REMEMBERED = 100;

export function readHistory(store: ChainStore): History {
  const runs = listChainIds(store)
    .slice(-RUNS_REMEMBERED)
    .map((id) => summaryOf(store, id));
  return mergeRecords(runs.flatMap((run) => (run?.kind === 'summary' ? run.records : [])));
}
