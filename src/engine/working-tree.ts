import type { Store } from '../chain/store.ts';
import { UserError } from '../support/errors.ts';
import { openRepository, type Repository } from '../workspace/git/repository.ts';
import { takeLock } from '../workspace/lock.ts';

/** Does `work` with the project's working tree to itself. `id` is the run that others are told holds it. */
export async function withWorkingTree<T>(
  store: Store,
  id: string,
  work: (repository: Repository) => Promise<T>,
): Promise<T> {
  const repository = await openRepository(store.root, { exclude: [store.handoffDir] });
  const lock = takeLock(repository.stateFolder, id);
  if ('heldBy' in lock) {
    const { run, process } = lock.heldBy;
    throw new UserError(
      `Run ${run} is working in this tree (process ${process.pid}). ` +
        `Follow it with \`neuralrelay status ${run} --follow\`, or end it with \`neuralrelay stop ${run}\`.`,
    );
  }
  try {
    return await work(repository);
  } finally {
    lock.release();
  }
}
