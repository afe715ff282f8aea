// Which state of each run a server has taken, so that the push after a run need not read and send them all.
// Losing this file costs only a longer push.
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import * as z from 'zod';

const FILE = join('.neuralrelay', 'pushed.json');

const receiptsSchema = z.object({ server: z.string(), project: z.string(), runs: z.record(z.string(), z.number()) });

/** `runs` has the size of each run's journal when it was sent, by id. */
export type Receipts = z.infer<typeof receiptsSchema>;

export function readReceipts(root: string, server: string, project: string): Receipts {
  const none = { server, project, runs: {} };
  try {
    const kept = receiptsSchema.parse(JSON.parse(readFileSync(join(root, FILE), 'utf8')));
    return kept.server === server && kept.project === project ? kept : none;
  } catch {
    return none;
  }
}

export function keepReceipts(root: string, receipts: Receipts): void {
  try {
    writeFileAtomic.sync(join(root, FILE), JSON.stringify(receipts), { fsync: false });
  } catch {
    // The project may be read-only, which is no reason to fail a push that has arrived.
  }
}
