// What `start`, `quick` and `resume` share: run the job here or detached, show it, and end with its outcome.

import { join, relative } from 'node:path';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder, inspectRun } from '../../chain/store.ts';
import { cautionsOf } from '../../pipeline/cautions.ts';
import { oneLine } from '../../support/text.ts';
import { outcomeText } from '../../views/outcome.ts';
import { progressView } from '../../views/progress.ts';
import { runJson } from '../../views/run-json.ts';
import { exitCodeOf } from '../exit-codes.ts';
import { type JsonFlag, show, warn } from '../output.ts';
import { toShow } from '../to-show.ts';
import { askOnTheSpot, canAsk } from './ask.ts';
import { handOver } from './detach.ts';
import { type Begun, type Job, type JobOrder, performJob, storeOf } from './job.ts';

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
  if ('start' in job) cautionsOf(job.start.plan).forEach(warn);
  const run = await (flags.detach ? driveDetached(job, flags) : driveHere(job, flags));
  const shown = await toShow(run, store);
  if (present) await present(shown, store);
  else show(flags, runJson(shown, store), outcomeText(shown));
  return exitCodeOf(run);
}

async function driveDetached(job: Job, { wait }: DrivingFlags): Promise<Run> {
  const { id, payers } = await handOver<Begun>('worker', { job, wait } satisfies JobOrder);
  payers?.forEach((payer) => warn(oneLine(payer)));
  return inspectRun(chainFolder(storeOf(job), id)).run;
}

async function driveHere(job: Job, flags: DrivingFlags): Promise<Run> {
  const { onEvent, note, close } = progressView(flags.json || flags.markdown ? process.stderr : process.stdout);
  const onWait = (_: Run, until: Date): void => note(`The quota is spent. Waiting until ${until.toLocaleString()}.`);
  const run = await performJob({ job, wait: flags.wait }, { onEvent, onPreparing: note, onWait }).finally(close);
  if (flags.json || !canAsk()) return run;

  const store = storeOf(job);
  const handoff = relative(process.cwd(), join(chainFolder(store, run.id), run.stages.at(-1)?.result?.file ?? ''));
  const input = await askOnTheSpot(run, handoff);
  return input ? driveHere({ resume: { store, id: run.id, input } }, flags) : run;
}
