import { openChain } from '../chain/open.ts';
import { listChainIds, type Store } from '../chain/store.ts';
import { recordsOf } from '../pipeline/routing/situation.ts';
import { type History, mergeRecords } from '../protocol/history.ts';

/** Older runs were made by other models, on other code. */
const RUNS_REMEMBERED = 100;

export function readHistory(store: Store): History {
  const chains = listChainIds(store)
    .slice(-RUNS_REMEMBERED)
    .map((id) => openChain(store, id));
  return mergeRecords(chains.flatMap((chain) => (chain.kind === 'run' ? recordsOf(chain.run) : [])));
}
