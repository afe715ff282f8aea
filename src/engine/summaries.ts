import { statSync } from 'node:fs';
import { summariseLegacy, summariseRun } from '../analytics/summarise.ts';
import type { RunSummary } from '../analytics/summary.ts';
import { openChain } from '../chain/open.ts';
import { chainFolder, listChainIds, type Store } from '../chain/store.ts';

export type Summarised =
  | { kind: 'summary'; id: string; summary: RunSummary }
  /** Damaged, or in a newer format. */
  | { kind: 'unreadable'; id: string; problem: string };

/** Oldest first, one at a time. A run that has not begun is left out. */
export function* summariesOf(store: Store): Generator<Summarised> {
  for (const id of listChainIds(store)) {
    const found = summaryOf(store, id);
    if (found) yield found;
  }
}

/** Undefined where there is no such run, or it has not begun. */
export function summaryOf(store: Store, id: string): Summarised | undefined {
  const chain = openChain(store, id);
  if (chain.kind === 'empty') return undefined;
  if (chain.kind === 'unreadable') return chain;
  if (chain.kind === 'run') return { kind: 'summary', id, summary: summariseRun(chain.run) };
  const foundAt = statSync(chainFolder(store, id)).mtime.toISOString();
  return { kind: 'summary', id, summary: summariseLegacy(chain.chain, foundAt) };
}
