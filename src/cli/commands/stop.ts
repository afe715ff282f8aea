import { watchWorkingTree } from '../../engine/locks.ts';
import { stopRun } from '../../engine/stop.ts';
import { StoppedEarly } from '../../support/stopped.ts';
import { outcomeText } from '../../views/outcome.ts';
import { runJson } from '../../views/run-json.ts';
import { print, printJson } from '../output.ts';
import { chooseOwnRun, currentStore } from '../project.ts';

export async function stop(wanted: string | undefined, flags: { json?: boolean }): Promise<number> {
  const store = await currentStore();
  // The run that is at work need not be the latest, and may be too young to have a journal.
  const atWork = (await watchWorkingTree(store, wanted))();
  const meant = atWork !== undefined && (wanted === undefined || wanted === atWork);
  const id = meant ? atWork : chooseOwnRun(store, wanted);
  try {
    const run = await stopRun(store, id);
    if (flags.json) printJson(runJson(run, store));
    else print(run.status === 'stopped' ? outcomeText(run) : `Run ${id} is not running: its status is ${run.status}.`);
  } catch (error) {
    if (!(error instanceof StoppedEarly)) throw error;
    if (flags.json) printJson({ id, status: 'stopped' });
    else print(error.message);
  }
  return 0;
}
