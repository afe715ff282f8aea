import type { ChainStore } from '../../chain/store.ts';
import { watchWorkingTree } from '../../engine/locks.ts';
import { stopRun } from '../../engine/stop.ts';
import { StoppedEarly } from '../../support/errors.ts';
import { runJson } from '../../views/run-json.ts';
import { type JsonFlag, show } from '../output.ts';
import { chooseOwnRun, currentStore, foremostChain } from '../project.ts';
import { shownOutcome } from '../to-show.ts';

/** That may be a `verify`, where no run with agents is there to be stopped. */
function runningId(store: ChainStore): string | undefined {
  const chain = foremostChain(store);
  return chain?.kind === 'run' && chain.run.status === 'running' ? chain.id : undefined;
}

export async function stop(wanted: string | undefined, flags: JsonFlag): Promise<void> {
  const store = await currentStore();
  // The run that is at work need not be the latest, and may be too young to have a journal.
  const atWork = (await watchWorkingTree(store, wanted))();
  const meant = atWork !== undefined && (wanted === undefined || wanted === atWork);
  const id = meant ? atWork : chooseOwnRun(store, wanted ?? runningId(store));
  try {
    const run = await stopRun(store, id);
    const idle = `Run ${id} is not running: its status is ${run.status}.`;
    show(flags, runJson(run, store), run.status === 'stopped' ? await shownOutcome(run, store) : idle);
  } catch (error) {
    if (!(error instanceof StoppedEarly)) throw error;
    show(flags, { id, status: 'stopped' }, error.message);
  }
}
