import { isChainId, type Store } from '../chain/store.ts';
import { UserError } from '../support/errors.ts';
import { hint } from '../support/hint.ts';
import { openRepository, type Repository } from '../workspace/git/repository.ts';
import { type LockHolder, lockHolder, takeLock } from '../workspace/lock.ts';

/** Another process holds the working tree. */
export class TreeBusy extends UserError {
  readonly run: string;

  constructor({ run, process }: LockHolder) {
    const advice = `Follow it with \`${hint(`status ${run} --follow`)}\`, or end it with \`${hint(`stop ${run}`)}\`.`;
    super(
      isChainId(run)
        ? `Run ${run} is working in this tree (process ${process.pid}). ${advice}`
        : `\`${hint(run)}\` is working in this tree (process ${process.pid}). Try again when it is done.`,
    );
    this.run = run;
  }
}

/** Does `work` with the project's working tree to itself. `id` is the run, or the command, that others are told holds it. */
export async function withWorkingTree<T>(
  store: Store,
  id: string,
  work: (repository: Repository) => Promise<T>,
): Promise<T> {
  const repository = await repositoryOf(store);
  const lock = takeLock(repository.stateFolder, id);
  if ('heldBy' in lock) throw new TreeBusy(lock.heldBy);
  try {
    return await work(repository);
  } finally {
    lock.release();
  }
}

/** Returns a function that tells which run holds the working tree. That run may have no journal yet. */
export async function watchWorkingTree(store: Store): Promise<() => string | undefined> {
  const { stateFolder } = await repositoryOf(store);
  return () => [lockHolder(stateFolder)?.run ?? ''].find(isChainId);
}

function repositoryOf(store: Store): Promise<Repository> {
  return openRepository(store.root, { exclude: [store.handoffDir] });
}
