// With each snapshot goes a list of what was on disk but left out of it. A file on that list that turns up in a later
// snapshot is not new: the ignore rules changed, or somebody forced it into git.
import { appendFileSync, existsSync, readdirSync, readFileSync, rmSync } from 'node:fs';
import { join } from 'node:path';
import type { TreeId } from '../../protocol/tree.ts';
import { joinRecords, splitRecords } from './paths.ts';
import type { SnapshotStore } from './store.ts';

export function unseenAt(store: Pick<SnapshotStore, 'stateFolder'>, tree: TreeId): Set<string> {
  const file = join(store.stateFolder, 'unseen', tree);
  return new Set(existsSync(file) ? splitRecords(readFileSync(file)) : []);
}

/** Only ever adds: one tree stands for every moment at which it was taken, and in doubt a file is the user's. */
export function recordUnseen(store: SnapshotStore, tree: TreeId, entries: Iterable<string>): void {
  const known = unseenAt(store, tree);
  const added = [...entries].filter((entry) => !known.has(entry));
  if (added.length > 0) appendFileSync(join(store.stateFolder, 'unseen', tree), joinRecords(added));
}

/** Drops the lists of the trees that are no longer in the store. */
export async function pruneUnseen(store: SnapshotStore): Promise<void> {
  const folder = join(store.stateFolder, 'unseen');
  const answers = await store.git(['cat-file', '--batch-check'], readdirSync(folder).join('\n'));
  for (const [, tree = ''] of answers.toString().matchAll(/^(\w+) missing$/gm)) {
    rmSync(join(folder, tree), { force: true });
  }
}
