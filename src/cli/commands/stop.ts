import { watchWorkingTree } from '../../engine/locks.ts';
import { stopRun } from '../../engine/stop.ts';
import { StoppedEarly } from '../../support/errors.ts';
import { outcomeText } from '../../views/outcome.ts';
import { runJson } from '../../views/run-json.ts';
import { type JsonFlag, show } from '../output.ts';
import { chooseOwnRun, currentStore } from '../project.ts';

export async function stop(wanted: string | undefined, flags: JsonFlag): Promise<void> {
  const store = await currentStore();
  // The run that is at work need not be the latest, and may be too young to have a journal.
  const atWork = (await watchWorkingTree(store, wanted))();
  const meant = atWork !== undefined && (wanted === undefined || wanted === atWork);
  const id = meant ? atWork : chooseOwnRun(store, wanted);
  try {
    const run = await stopRun(store, id);
    const said = run.status === 'stopped' ? outcomeText(run) : `Run ${id} is not running: its status is ${run.status}.`;
    show(flags, runJson(run, store), said);
  } catch (error) {
    if (!(error instanceof StoppedEarly)) throw error;
    show(flags, { id, status: 'stopped' }, error.message);
  }
}
