import { chainFolder, hasEvents, listChainIds, matchChainId, type Store } from '../chain/store.ts';
import { readHandoffDir } from '../config/handoff-dir.ts';
import { findProjectRoot } from '../config/project-root.ts';
import { UserError } from '../support/errors.ts';

/** The chains of the project that the current folder is in. */
export async function currentStore(): Promise<Store> {
  const root = findProjectRoot(process.cwd());
  return { root, handoffDir: await readHandoffDir(root) };
}

/** The run that the user means: the one with this id or prefix, else the latest. */
export function chooseRunId(store: Store, wanted: string | undefined): string {
  const ids = listChainIds(store);
  const id = wanted === undefined ? ids.at(-1) : matchChainId(ids, wanted);
  if (id === undefined)
    throw new UserError('This project has no runs yet. Start one with `neuralrelay start "your task"`.');
  return id;
}

/** As `chooseRunId`, for a command that acts on the run, and so needs its journal. */
export function chooseOwnRun(store: Store, wanted: string | undefined): string {
  const id = chooseRunId(store, wanted);
  if (hasEvents(chainFolder(store, id))) return id;
  throw new UserError(
    `Chain ${id} has no journal: it is from NeuralRelay 1.2, or its run has not begun. It can only be shown.`,
  );
}
