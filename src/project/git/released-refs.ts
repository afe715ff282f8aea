// Version 2.0 kept its refs in the user's repository, from where `git push --mirror` sends them.
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { GitError } from './command.ts';
import { withStoreAlone } from './compact.ts';
import { isInUsersGit } from './location.ts';
import { listRefs, NAMESPACE, pastLocks, refsGit } from './refs.ts';
import type { SnapshotStore } from './store.ts';
import { copyIn } from './transfer.ts';

const UPDATE = ['update-ref', '--no-deref', '--stdin'];
/** The store's ref must be on disk before the only other one goes. */
const DURABLY = { GIT_CONFIG_COUNT: '1', GIT_CONFIG_KEY_0: 'core.fsync', GIT_CONFIG_VALUE_0: 'reference' };

/** Moves them into the store. It copies first and deletes last, so after a crash it is simply done again. */
export async function moveReleasedRefs(store: SnapshotStore): Promise<void> {
  if (!isInUsersGit(store) || (await listRefs(refsGit(store))).size === 0) return;
  try {
    await withStoreAlone(store, () => move(store));
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    throw new UserError(
      `Cannot move the snapshots under ${NAMESPACE}/ to ${oneLine(store.storeFolder)}, where no push sends them. Nothing is lost. Put this right and try again: ${error.message}`,
    );
  }
}

async function move(store: SnapshotStore): Promise<void> {
  const [theirs, ours] = await Promise.all([listRefs(refsGit(store)), listRefs(store.refs())]);
  await copyIn(store, { commits: [...theirs.values()] });
  const moves = [...theirs].map(([from, commit]) => {
    // A run of 2.0 that was still going may have begun its ref again.
    const isTaken = (ours.get(from) ?? commit) !== commit;
    return { from, to: isTaken ? `${from}-${commit.slice(0, 12)}` : from, commit };
  });
  const updates = moves.map(({ to, commit }) => `update ${to} ${commit}\n`).join('');
  const deletions = moves.map(({ from, commit }) => `delete ${from} ${commit}\n`).join('');
  const made = moves.map(({ to }) => to);
  await pastLocks(store.storeFolder, made, () => store.refs(DURABLY)(UPDATE, updates));
  await pastLocks(store.commonFolder, [...theirs.keys()], () => refsGit(store)(UPDATE, deletions));
}
