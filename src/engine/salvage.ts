// For undoing a run whose journal is damaged and has no backup, as with one of version 2.0. The other lines may be wrong
// about what it cost or how it ended, so they serve for nothing else, and the chain stays as it is.
import { cpSync, existsSync, utimesSync, writeFileSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { quote } from 'shell-quote';
import type { RunEvent } from '../chain/events.ts';
import { foldJournal } from '../chain/fold.ts';
import { readLines } from '../chain/journal.ts';
import { JOURNAL_FILE, snapshotsRef } from '../chain/layout.ts';
import { isFinished } from '../chain/queries.ts';
import { type ChainStore, chainFolder } from '../chain/store.ts';
import type { Kept } from '../project/git/refs.ts';
import { orUndefined, UserError } from '../support/errors.ts';
import { withTemporaryFolder } from '../support/folders.ts';
import { repositoryOf } from './locks.ts';

/** How the commit of a snapshot that showed a change begins its message. */
const OBSERVED = 'Snapshot at ';

/** Lends `use` a store that has the chain less its damaged lines, if those cannot have told of an edit. */
export async function withSalvagedChain<T>(
  store: ChainStore,
  { id, problem }: { id: string; problem: string },
  use: (salvaged: ChainStore) => Promise<T>,
): Promise<T> {
  const folder = chainFolder(store, id);
  const lines = existsSync(join(folder, JOURNAL_FILE)) ? readLines(join(folder, JOURNAL_FILE)) : [];
  const repository = await repositoryOf(store);
  const snapshots = await repository.history(snapshotsRef(id));
  if (snapshots.length === 0) throw new UserError(problem);
  if (!tellsEveryEdit(lines, snapshots)) {
    const log = `${quote(['git', '--git-dir', repository.storeFolder])} log --patch --min-parents=1`;
    throw new UserError(
      `${problem}\nThe rest does not tell which edits are the run's, so nothing was changed. To see all that changed while it ran:\n  ${log} refs/neuralrelay/${snapshotsRef(id)}`,
    );
  }
  const events = lines.filter((event) => event !== undefined);
  return withTemporaryFolder(join(tmpdir(), 'neuralrelay-salvage-'), async (scratch) => {
    const salvaged = { ...store, copies: scratch };
    const file = join(chainFolder(salvaged, id), JOURNAL_FILE);
    cpSync(folder, chainFolder(salvaged, id), { recursive: true });
    writeFileSync(file, events.map((event) => `${JSON.stringify(event)}\n`).join(''));
    // The file's own time is that of the damage, long after the agent's last command.
    const lastAlive = new Date(events.at(-1)?.at ?? 0);
    utimesSync(file, lastAlive, lastAlive);
    return use(salvaged);
  });
}

/** A damaged line is undefined. */
function tellsEveryEdit(lines: readonly (RunEvent | undefined)[], snapshots: readonly Kept[]): boolean {
  const events = lines.filter((event) => event !== undefined);
  const run = orUndefined(() => foldJournal(events));
  // A run in a worktree left nothing in the user's tree.
  if (!lines.includes(undefined) || run?.worktree !== null) return false;
  const lastLook = lines.findLastIndex((event) => event?.type === 'tree_observed');
  const mayLackCalls = run.unobserved !== null && !isFinished(run.status) && lines.lastIndexOf(undefined) > lastLook;
  const told = events.flatMap((event) => (event.type === 'tree_observed' ? event.tree : []));
  const changed = told.filter((tree, at) => tree !== told[at - 1]);
  let from = 0;
  for (const { tree } of snapshots.filter(({ message }) => message.startsWith(OBSERVED))) {
    from = changed.indexOf(tree, from) + 1;
    if (from === 0) return false;
  }
  return !mayLackCalls;
}
