import { changeOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { GitError } from '../project/git/command.ts';
import { type FilePatch, openRepository } from '../project/git/repository.ts';

export type RunDiff = { patches: FilePatch[] } | { whyNot: string };

/** What a run's agents changed, against its base. */
export async function diffOf(run: Run, { root, handoffDir }: ChainStore): Promise<RunDiff> {
  if (run.selfReported) return { whyNot: 'NeuralRelay 1.2 kept no record of the change itself.' };
  const repository = await openRepository(root, { exclude: [handoffDir] });
  try {
    return { patches: await repository.patch(changeOf(run)) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return {
      whyNot: 'The snapshots of this run are not in this repository: they were cleaned, or the chain was copied here.',
    };
  }
}
