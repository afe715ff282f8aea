import { summariseRun } from '../analytics/summarise.ts';
import type { RunSummary } from '../analytics/summary.ts';
import { openChain } from '../chain/open.ts';
import { type ChainStore, chainFolder, isChainId, listChainIds } from '../chain/store.ts';
import { recordsOf } from '../pipeline/routing/situation.ts';
import type { TrackRecord } from '../protocol/history.ts';
import { errorMessage } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { openSummaryCache, type Remembered, type SummaryCache } from './summary-cache.ts';

export type Summarised =
  /** `records` are what the run adds to the router's history. */
  | { kind: 'summary'; id: string; summary: RunSummary; records: TrackRecord[] }
  /** Damaged, or in a newer format. */
  | { kind: 'unreadable'; id: string; problem: string };

/** Oldest first, one at a time. A run that has not begun is left out. */
export function* summariesOf(store: ChainStore, remembered?: Remembered): Generator<Summarised> {
  const cache = openSummaryCache(store, remembered);
  const ids = listChainIds(store);
  cache.keepOnly(ids);
  for (const id of ids) {
    const found = summarise(store, id, cache);
    if (found) yield found;
  }
}

/** Undefined where there is no such run, or it has not begun. */
export function summaryOf(store: ChainStore, id: string): Summarised | undefined {
  return isChainId(id) ? summarise(store, id, openSummaryCache(store)) : undefined;
}

function summarise(store: ChainStore, id: string, cache: SummaryCache): Summarised | undefined {
  const slot = cache.slotOf(id);
  const cached = slot.read();
  if (cached) return { kind: 'summary', id, ...cached };

  const chain = openChain(store, id);
  if (chain.kind === 'empty') return undefined;
  if (chain.kind === 'unreadable') return chain;
  try {
    // A chain that was copied or renamed is known by its folder, as it is to every command.
    const entry = { summary: summariseRun({ ...chain.run, id }), records: recordsOf(chain.run) };
    if (!isWhole(entry)) throw new Error('An event in its journal lacks a figure.');
    const { status, selfReported } = chain.run;
    // These two depend on whether a process is alive, which can change while the journal does not.
    if (status !== 'running' && status !== 'interrupted' && !selfReported) slot.write(entry);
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
