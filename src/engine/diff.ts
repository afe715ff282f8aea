import { changeOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { unlessGitFails } from '../project/git/command.ts';
import type { FilePatch } from '../project/git/patch.ts';
import { repositoryOf } from './locks.ts';

export type RunPatches = { patches: FilePatch[] } | { whyNot: string };

/** What a run's agents changed, against its base. */
export async function diffOf(run: Run, store: ChainStore): Promise<RunPatches> {
  if (run.selfReported) return { whyNot: 'NeuralRelay 1.2 kept no record of the change itself.' };
  const repository = await repositoryOf(store);
  const patches = await unlessGitFails(repository.patch(changeOf(run)));
  if (patches) return { patches };
  return {
    whyNot: 'The snapshots of this run are not in this repository: they were cleaned, or the chain was copied here.',
  };
}
