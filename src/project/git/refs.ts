import { mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TreeId } from '../../protocol/tree.ts';
import { errorCode } from '../../support/errors.ts';
import { type Git, GitError, gitIn, objectId, printedId } from './command.ts';
import type { GitLocation } from './location.ts';
import { removeOlderThan, type SnapshotStore } from './store.ts';

const NAMESPACE = 'refs/neuralrelay';

export const OWN_IDENTITY = {
  GIT_AUTHOR_NAME: 'NeuralRelay',
  GIT_AUTHOR_EMAIL: 'neuralrelay@localhost',
  GIT_COMMITTER_NAME: 'NeuralRelay',
  GIT_COMMITTER_EMAIL: 'neuralrelay@localhost',
};

// Git holds a ref's lock for a moment. One this old was left by a process that was killed.
const STALE_LOCK_MS = 5000;
const LOCK_POLL_MS = 50;
/** An id is a local time. After this long, no change of time zone can bring it up again. */
const ID_REMEMBERED_MS = 2 * 24 * 60 * 60 * 1000;

type RefStore = Pick<GitLocation, 'storeFolder'>;

/** Needs no working tree, since the caller's may be a worktree that is being removed. */
export function refsGit({ storeFolder }: RefStore): Git {
  return gitIn({ cwd: storeFolder, env: { GIT_DIR: storeFolder } });
}

/** Fails unless the ref is at `expected`, if that is given; null stands for no such ref. */
export async function setRef(store: RefStore, ref: string, commit: string, expected?: string | null): Promise<void> {
  const condition = expected === undefined ? [] : [expected ?? ''];
  for (;;) {
    try {
      await refsGit(store)(['update-ref', '--no-deref', ref, objectId(commit), ...condition]);
      return;
    } catch (error) {
      if (!(await outwaitLock(error, store.storeFolder, ref))) throw error;
    }
  }
}

export async function keepTree(store: SnapshotStore, name: string, tree: TreeId, message: string): Promise<string> {
  const ref = `${NAMESPACE}/${name}`;
  const git = store.gitWith(OWN_IDENTITY);
  for (;;) {
    const tip = await readTip(store, ref);
    if (tip?.tree === tree) return ref;
    const parent = tip ? ['-p', tip.commit] : [];
    const commit = await printedId(git(['commit-tree', ...parent, objectId(tree)], message.replaceAll('\0', '')));
    try {
      await setRef(store, ref, commit, tip?.commit ?? null);
      return ref;
    } catch (error) {
      const anotherCallWon = (await readTip(store, ref))?.commit !== tip?.commit;
      if (!anotherCallWon) throw error;
    }
  }
}

async function readTip(store: RefStore, ref: string): Promise<{ commit: string; tree: TreeId } | undefined> {
  const listed = await refsGit(store)(['for-each-ref', '--format=%(refname) %(objectname) %(tree)', ref]);
  const [name, commit = '', tree = ''] = listed.toString().trim().split(' ');
  return name === ref ? { commit, tree } : undefined;
}

/** False unless it was a lock on the ref that made git fail. */
async function outwaitLock(error: unknown, storeFolder: string, ref: string): Promise<boolean> {
  if (!(error instanceof GitError && error.stderr.includes(".lock': File exists"))) return false;
  const lock = join(storeFolder, `${ref}.lock`);
  const stats = statSync(lock, { throwIfNoEntry: false });
  if (stats === undefined) return false;
  if (Math.abs(Date.now() - stats.mtimeMs) > STALE_LOCK_MS) rmSync(lock, { force: true });
  else await sleep(LOCK_POLL_MS);
  return true;
}

export async function forgetRefs(store: SnapshotStore, prefix: string): Promise<void> {
  const git = refsGit(store);
  const folder = `${NAMESPACE}/${prefix.replace(/\/$/, '')}/`;
  // Filtered here, because git would read the prefix as a pattern.
  const all = (await git(['for-each-ref', '--format=%(refname)', NAMESPACE])).toString().split('\n');
  const commands = all.filter((ref) => ref.startsWith(folder)).map((ref) => `delete ${ref}\n`);
  if (commands.length > 0) await git(['update-ref', '--no-deref', '--stdin'], commands.join(''));
  // The user's own `git gc` frees the space in their repository. Nothing else would in a private one.
  if (store.storeFolder === store.stateFolder) await git(['prune', '--expire=1.day.ago']);
}

/**
 * Returns a function that says yes to each run's id once, whichever process asks. Refs and branches are named for runs,
 * and are shared by all the worktrees and projects of a repository, each of which has its own folder of chains.
 */
export function idClaimer({ storeFolder }: RefStore): (id: string) => boolean {
  const folder = join(storeFolder, 'neuralrelay', 'ids');
  mkdirSync(folder, { recursive: true });
  removeOlderThan(ID_REMEMBERED_MS, folder);
  return (id) => {
    try {
      writeFileSync(join(folder, id), '', { flag: 'wx' });
      return true;
    } catch (error) {
      if (errorCode(error) === 'EEXIST') return false;
      throw error;
    }
  };
}
