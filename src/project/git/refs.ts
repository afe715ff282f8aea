import { existsSync, mkdirSync, rmSync, statSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import type { TreeId } from '../../protocol/tree.ts';
import { errorCode } from '../../support/errors.ts';
import { type Git, GitError, gitIn, linesOf, objectId, printedId } from './command.ts';
import type { GitLocation } from './location.ts';
import { removeOlderThan, type SnapshotStore } from './store.ts';

export const NAMESPACE = 'refs/neuralrelay';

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

type Common = Pick<GitLocation, 'commonFolder'>;

export interface Kept {
  commit: string;
  tree: TreeId;
  message: string;
}

/** On the user's refs. Needs no working tree, since the caller's may be a worktree that is being removed. */
export function refsGit({ commonFolder }: Common): Git {
  return gitIn({ cwd: commonFolder, env: { GIT_DIR: commonFolder } });
}

/** In the user's repository. Fails unless the ref is at `expected`; null stands for no such ref. */
export function setRef(origin: Common, ref: string, commit: string, expected: string | null): Promise<void> {
  const command = ['update-ref', '--no-deref', ref, objectId(commit), expected ?? ''];
  return pastLocks(origin.commonFolder, [ref], () => refsGit(origin)(command));
}

/** Points refs/neuralrelay/NAME in the store at a commit that the store has. */
export async function keepCommit(
  store: SnapshotStore,
  name: string,
  commit: string,
  ...expected: string[]
): Promise<string> {
  const ref = `${NAMESPACE}/${name}`;
  const command = ['update-ref', '--no-deref', ref, objectId(commit), ...expected];
  await pastLocks(store.storeFolder, [ref], () => store.refs()(command));
  return ref;
}

export async function keepTree(store: SnapshotStore, name: string, tree: TreeId, message: string): Promise<string> {
  const git = store.refs(OWN_IDENTITY);
  for (;;) {
    const tip = await readKept(store, name);
    if (tip?.tree === tree) return `${NAMESPACE}/${name}`;
    const parent = tip ? ['-p', tip.commit] : [];
    const commit = await printedId(git(['commit-tree', ...parent, objectId(tree)], message.replaceAll('\0', '')));
    try {
      return await keepCommit(store, name, commit, tip?.commit ?? '');
    } catch (error) {
      const anotherCallWon = (await readKept(store, name))?.commit !== tip?.commit;
      if (!anotherCallWon) throw error;
    }
  }
}

export async function readKept(store: SnapshotStore, name: string): Promise<Kept | undefined> {
  return (await readHistoryOf(store, name, '--max-count=1'))[0];
}

/** The commits of refs/neuralrelay/NAME, oldest first. None where there is no such ref. */
export async function readHistoryOf(store: SnapshotStore, name: string, ...limits: string[]): Promise<Kept[]> {
  const walk = ['log', '--reverse', '--ignore-missing', '--format=%H %T %s', ...limits, `${NAMESPACE}/${name}`, '--'];
  return (await linesOf(store.refs()(walk))).map((line) => {
    const [commit = '', tree = '', ...words] = line.split(' ');
    return { commit, tree, message: words.join(' ') };
  });
}

/** The refs under refs/neuralrelay/, and the commit of each. */
export async function listRefs(git: Git): Promise<Map<string, string>> {
  const lines = await linesOf(git(['for-each-ref', '--format=%(refname) %(objectname)', NAMESPACE]));
  return new Map(lines.map((line) => line.split(' ') as [string, string]));
}

/** Does `change` to these refs of a git folder, waiting for their locks, or breaking those that were left behind. */
export async function pastLocks(folder: string, refs: string[], change: () => Promise<unknown>): Promise<void> {
  for (;;) {
    try {
      await change();
      return;
    } catch (error) {
      if (!(error instanceof GitError && error.stderr.includes(".lock': File exists"))) throw error;
      const lock = refs.map((ref) => join(folder, `${ref}.lock`)).find(existsSync);
      const stats = lock === undefined ? undefined : statSync(lock, { throwIfNoEntry: false });
      if (lock === undefined || stats === undefined) throw error;
      if (Math.abs(Date.now() - stats.mtimeMs) > STALE_LOCK_MS) rmSync(lock, { force: true });
      else await sleep(LOCK_POLL_MS);
    }
  }
}

export async function forgetRefs(store: SnapshotStore, prefix: string): Promise<void> {
  const git = store.refs();
  const folder = `${NAMESPACE}/${prefix.replace(/\/$/, '')}/`;
  // Filtered here, because git would read the prefix as a pattern.
  const refs = [...(await listRefs(git)).keys()].filter((ref) => ref.startsWith(folder));
  const commands = refs.map((ref) => `delete ${ref}\n`).join('');
  await pastLocks(store.storeFolder, refs, () => git(['update-ref', '--no-deref', '--stdin'], commands));
}

/** The trees under the refs whose names begin with `start`, less those of commits on the user's branches. */
export async function keptTrees(store: SnapshotStore, start: string): Promise<Set<TreeId>> {
  const listing = ['for-each-ref', '--format=^%(objectname)', 'refs/heads', 'refs/remotes'];
  const theirs = await refsGit(store)(listing);
  const walk = ['rev-list', '--format=%T', `--glob=${NAMESPACE}/${start}*`, '--stdin'];
  return new Set((await store.refs(store.borrowing)(walk, theirs)).toString().match(/^[\da-f]+$/gm));
}

/**
 * Returns a function that says yes to each run's id once, whichever process asks. Refs and branches are named for runs,
 * and are shared by all the worktrees and projects of a repository, each of which has its own folder of chains.
 */
export function idClaimer({ commonFolder }: Common): (id: string) => boolean {
  const folder = join(commonFolder, 'neuralrelay', 'ids');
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
