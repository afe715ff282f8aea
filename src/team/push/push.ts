import { statSync } from 'node:fs';
import { join } from 'node:path';
import { withoutUsage } from '../../analytics/summary.ts';
import { JOURNAL_FILE } from '../../chain/layout.ts';
import { type ChainStore, chainFolder } from '../../chain/store.ts';
import type { Secrets } from '../../project/secrets/detector.ts';
import type { Destination } from './destination.ts';
import { outgoingRun, type UnsentRun } from './outgoing.ts';
import { keepReceipts, readReceipts } from './receipts.ts';
import { bodiesOf, type Delivery, postBodies } from './send.ts';
import type { PushBody, PushedRun } from './wire.ts';

export interface PushOrder {
  store: ChainStore;
  project: string;
  /** In the order to send them. */
  ids: string[];
  hideUsage: boolean;
  secrets: Secrets;
}

export type Pushed = Delivery & { skipped: UnsentRun[] };

/** The very bodies that `pushRuns` would send. */
export function previewPush(push: PushOrder): { bodies: PushBody[]; skipped: UnsentRun[] } {
  const skipped: UnsentRun[] = [];
  return { bodies: [...bodiesOf(push.project, sendable(push, skipped))], skipped };
}

export async function pushRuns(push: PushOrder, destination: Destination): Promise<Pushed> {
  const { store, project, ids } = push;
  // Taken first, so that a run which moves on during the push still counts as missed.
  const sizes = new Map(ids.map((id) => [id, journalSize(store, id)]));
  const skipped: UnsentRun[] = [];
  const delivery = await postBodies(destination, bodiesOf(project, sendable(push, skipped)));
  const taken = delivery.results.filter(({ outcome }) => outcome !== 'rejected');
  if (taken.length > 0) {
    const receipts = readReceipts(store.root, destination.server, project);
    for (const { id } of taken) receipts.runs[id] = sizes.get(id) ?? 0;
    keepReceipts(store.root, receipts);
  }
  return { ...delivery, skipped };
}

/** Narrows a push to the runs whose present state the server is not known to have. */
export function onlyMissed(push: PushOrder, server: string): PushOrder {
  const { runs } = readReceipts(push.store.root, server, push.project);
  return { ...push, ids: push.ids.filter((id) => runs[id] !== journalSize(push.store, id)) };
}

/** One at a time, so that a long history is never in memory whole. The others are added to `skipped`. */
function* sendable({ store, ids, hideUsage, secrets }: PushOrder, skipped: UnsentRun[]): Generator<PushedRun> {
  for (const id of ids) {
    const run = outgoingRun(store, id, secrets);
    if ('reason' in run) skipped.push(run);
    else yield hideUsage ? { ...run, summary: withoutUsage(run.summary) } : run;
  }
}

function journalSize(store: ChainStore, id: string): number {
  try {
    return statSync(join(chainFolder(store, id), JOURNAL_FILE)).size;
  } catch {
    // A 1.2 chain has none. Any other fault is told when the chain is read.
    return 0;
  }
}
