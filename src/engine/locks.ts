import { restoreChain } from '../chain/backup.ts';
import { openChain } from '../chain/open.ts';
import { onlyMeasures } from '../chain/queries.ts';
import { type ChainStore, chainFolder, isChainId, isDriven, listChainIds, loadRun } from '../chain/store.ts';
import { describeProcess } from '../processes/heartbeat.ts';
import { type LockHolder, lockHolder, takeLock } from '../processes/lock.ts';
import { openRepository, type Repository } from '../project/git/repository.ts';
import { UserError } from '../support/errors.ts';
import { hint } from '../support/text.ts';

/** Another process holds the working tree. */
export class TreeBusy extends UserError {
  readonly run: string;

  constructor({ run, process }: LockHolder, isInTree = true) {
    const advice = `Follow it with \`${hint(`status ${run} --follow`)}\`, send it a note with \`${hint(`tell ${run} "NOTE"`)}\`, or end it with \`${hint(`stop ${run}`)}\`.`;
    super(
      isChainId(run)
        ? `Run ${run} is ${isInTree ? 'working in this tree' : 'at work'} (${describeProcess(process)}). ${advice}`
        : `\`${hint(run)}\` is working in this tree (${describeProcess(process)}). Try again when it is done.`,
    );
    this.run = run;
  }
}

/** Does `work` with the project's working tree to itself. `id` is the run, or the command, that others are told holds it. */
export async function withWorkingTree<T>(
  store: ChainStore,
  id: string,
  work: (repository: Repository) => Promise<T>,
): Promise<T> {
  const repository = await repositoryOf(store);
  return withLock(repository.stateFolder, id, () => work(repository));
}

/**
 * Does `work` with a run to itself, and gives it the user's project. A run in a worktree, or one that only measures, has
 * a lock of its own in its chain's folder, and leaves the working tree to others.
 */
export async function withRun<T>(store: ChainStore, id: string, work: (origin: Repository) => Promise<T>): Promise<T> {
  const folder = chainFolder(store, id);
  restoreChain(folder);
  const { run } = loadRun(folder);
  if (run.worktree === null && !onlyMeasures(run)) return withWorkingTree(store, id, work);
  // `git clean` takes the lock with the chain, and the run goes on.
  if (run.status === 'running' && run.process.pid !== process.pid && isDriven(folder, run))
    throw new TreeBusy({ run: id, process: run.process }, false);
  return withLock(folder, id, async () => work(await repositoryOf(store)));
}

export async function withLock<T>(folder: string, id: string, work: () => Promise<T>): Promise<T> {
  const lock = takeLock(folder, id);
  if ('heldBy' in lock) throw new TreeBusy(lock.heldBy);
  try {
    return await work();
  } finally {
    lock.release();
  }
}

/**
 * Returns a function that tells which run is at work, although it may have no journal yet: the `wanted` one if that is,
 * else the one in the working tree, else the latest in a worktree.
 */
export async function watchWorkingTree(store: ChainStore, wanted?: string): Promise<() => string | undefined> {
  const { stateFolder } = await repositoryOf(store);
  const isInWorktree = (id: string): boolean => lockHolder(chainFolder(store, id))?.run === id;
  const hasAgents = (id: string): boolean => {
    const chain = openChain(store, id);
    return chain.kind !== 'run' || !onlyMeasures(chain.run);
  };
  return () => {
    if (wanted !== undefined && isChainId(wanted) && isInWorktree(wanted)) return wanted;
    return (
      [lockHolder(stateFolder)?.run ?? ''].find(isChainId) ??
      listChainIds(store).findLast((id) => isInWorktree(id) && hasAgents(id))
    );
  };
}

export function repositoryOf(store: ChainStore): Promise<Repository> {
  return openRepository(store.root, { exclude: [store.handoffDir] });
}
