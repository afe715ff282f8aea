// What `start`, `quick` and `resume` share: run the job here or detached, show it, and end with its outcome.
import { join, relative } from 'node:path';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder, inspectRun } from '../../chain/store.ts';
import { outcomeText } from '../../views/outcome.ts';
import { progressView } from '../../views/progress.ts';
import { runJson } from '../../views/run-json.ts';
import { exitCodeOf } from '../exit-codes.ts';
import { type JsonFlag, show } from '../output.ts';
import { toShow } from '../to-show.ts';
import { askOnTheSpot, canAsk } from './ask.ts';
import { handOver } from './detach.ts';
import { type Job, performJob, storeOf } from './job.ts';

export interface DrivingFlags extends JsonFlag {
  budget?: string;
  wait?: boolean;
  detach?: boolean;
  markdown?: boolean;
}

/** `present` prints the outcome in the command's own way. */
export async function driveFromCli(
  job: Job,
  flags: DrivingFlags,
  present?: (run: Run, store: ChainStore) => Promise<void>,
): Promise<number> {
  const store = storeOf(job);
  const wait = flags.wait ?? false;
  const run = flags.detach
    ? inspectRun(chainFolder(store, await handOver('worker', { job, wait }))).run
    : await driveHere(job, flags);
  const shown = await toShow(run, store);
  if (present) await present(shown, store);
  else show(flags, runJson(shown, store), outcomeText(shown));
  return exitCodeOf(run);
}

async function driveHere(job: Job, flags: DrivingFlags): Promise<Run> {
  const stream = flags.json || flags.markdown ? process.stderr : process.stdout;
  const view = progressView(stream);
  const run = await performJob(job, {
    wait: flags.wait ?? false,
    onEvent: view.onEvent,
    onPreparing: view.note,
    onWait: (_, until) => view.note(`The quota is spent. Waiting until ${until.toLocaleString()}.`),
  }).finally(view.close);
  if (flags.json || !canAsk()) return run;

  const store = storeOf(job);
  const handoff = relative(process.cwd(), join(chainFolder(store, run.id), run.stages.at(-1)?.result?.file ?? ''));
  const input = await askOnTheSpot(run, handoff);
  return input ? driveHere({ resume: { store, id: run.id, input } }, flags) : run;
}
