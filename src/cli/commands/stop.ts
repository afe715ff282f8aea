import { stopRun } from '../../engine/stop.ts';
import { watchWorkingTree } from '../../engine/working-tree.ts';
import { print, printJson } from '../output.ts';
import { chooseOwnRun, currentStore } from '../project.ts';
import { outcomeText } from '../views/outcome.ts';
import { runJson } from '../views/run-json.ts';

export async function stop(wanted: string | undefined, flags: { json?: boolean }): Promise<number> {
  const store = await currentStore();
  // The run that is at work need not be the latest, and may be too young to have a journal.
  const atWork = (await watchWorkingTree(store, wanted))();
  const meant = atWork !== undefined && (wanted === undefined || wanted === atWork);
  const run = await stopRun(store, meant ? atWork : chooseOwnRun(store, wanted));
  if (flags.json) printJson(runJson(run, store));
  else
    print(run.status === 'stopped' ? outcomeText(run) : `Run ${run.id} is not running: its status is ${run.status}.`);
  return 0;
}
