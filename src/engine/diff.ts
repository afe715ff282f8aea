import type { ReadableChain } from '../chain/open.ts';
import { changeOf } from '../chain/queries.ts';
import type { ChainStore } from '../chain/store.ts';
import { GitError } from '../project/git/command.ts';
import { type FilePatch, openRepository } from '../project/git/repository.ts';

export type RunDiff = { patches: FilePatch[] } | { whyNot: string };

/** What a run's agents changed, against its base. */
export async function diffOf(chain: ReadableChain, { root, handoffDir }: ChainStore): Promise<RunDiff> {
  if (chain.kind === 'legacy') return { whyNot: 'NeuralRelay 1.2 kept no record of the change itself.' };
  const repository = await openRepository(root, { exclude: [handoffDir] });
  try {
    return { patches: await repository.patch(changeOf(chain.run)) };
  } catch (error) {
    if (!(error instanceof GitError)) throw error;
    return {
      whyNot: 'The snapshots of this run are not in this repository: they were cleaned, or the chain was copied here.',
    };
  }
}
