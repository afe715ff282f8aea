import { readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';
import { withoutUsage } from '../../analytics/summary.ts';
import { JOURNAL_FILE } from '../../chain/layout.ts';
import { type ChainStore, chainFolder } from '../../chain/store.ts';
import type { Secrets } from '../../project/secrets/detector.ts';
import { orUndefined } from '../../support/errors.ts';
import type { Destination } from './destination.ts';
import { outgoingRun, type UnsentRun } from './outgoing.ts';
import { bodiesOf, type Delivery, postBodies } from './send.ts';
import type { PushBody, PushedRun } from './wire.ts';

const RECEIPTS_FILE = join('.neuralrelay', 'pushed.json');

const receiptsSchema = z.object({ server: z.string(), project: z.string(), runs: z.record(z.string(), z.number()) });

/**
 * Which state of each run a server has taken, so that the push after a run need not read and send them all. `runs` has
 * the size of each run's journal when it was sent, by id. Losing the file costs only a longer push.
 */
type Receipts = z.infer<typeof receiptsSchema>;

function readReceipts(root: string, server: string, project: string): Receipts {
  const kept = orUndefined(() => receiptsSchema.parse(JSON.parse(readFileSync(join(root, RECEIPTS_FILE), 'utf8'))));
  return kept?.server === server && kept.project === project ? kept : { server, project, runs: {} };
}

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
    // The project may be read-only, which is no reason to fail a push that has arrived.
    orUndefined(() =>
      writeFileAtomic.sync(join(store.root, RECEIPTS_FILE), JSON.stringify(receipts), { fsync: false }),
    );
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
  // A 1.2 chain has none. Any other fault is told when the chain is read.
  return orUndefined(() => statSync(join(chainFolder(store, id), JOURNAL_FILE)).size) ?? 0;
}
