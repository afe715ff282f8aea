import { stopRun } from '../../engine/stop.ts';
import { print, printJson } from '../output.ts';
import { chooseOwnRun, currentStore } from '../project.ts';
import { outcomeText } from '../views/outcome.ts';
import { runJson } from '../views/run-json.ts';

export async function stop(wanted: string | undefined, flags: { json?: boolean }): Promise<number> {
  const store = await currentStore();
  const run = await stopRun(store, chooseOwnRun(store, wanted));
  if (flags.json) printJson(runJson(run, store));
  else
    print(run.status === 'stopped' ? outcomeText(run) : `Run ${run.id} is not running: its status is ${run.status}.`);
  return 0;
}
