import { waitingNotes } from '../../chain/inbox.ts';
import { rememberProject } from '../../chain/known-projects.ts';
import { isFinished } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { type ChainStore, chainFolder, loadRun } from '../../chain/store.ts';
import { isDiskFull } from '../../engine/drive.ts';
import type { EngineOptions } from '../../engine/engine.ts';
import { type ResumeRequest, resumeRun } from '../../engine/resume.ts';
import { type StartRequest, startRun } from '../../engine/start.ts';
import { lacksQuota, waitForQuota } from '../../engine/wait.ts';
import { judgeResume, whyNotTell } from '../../pipeline/resumption.ts';
import { installedRunners } from '../../runners/installed.ts';
import { UserError } from '../../support/errors.ts';
import { stoppable } from '../stoppable.ts';
import { takeOrder } from './detach.ts';

/** Plain data, so that it can be handed to a detached process. */
export type Job = { start: StartRequest } | { resume: ResumeRequest };

export interface JobOrder {
  job: Job;
  /** Whether to sleep through a spent quota, and go on. */
  wait?: boolean;
  /** Set for a run of a batch. */
  batch?: Pick<EngineOptions, 'ceilingUsd'>;
}

/** What a run in the background tells the command that started it. */
export interface Begun {
  id: string;
  payers?: string[];
}

interface JobOptions extends Pick<EngineOptions, 'onEvent' | 'onPreparing'> {
  onWait: (run: Run, until: Date) => void;
  /** Stops the run, as Ctrl-C does. */
  signal?: AbortSignal;
}

export function storeOf(job: Job): ChainStore {
  return 'start' in job ? { root: job.start.root, handoffDir: job.start.plan.settings.handoffDir } : job.resume.store;
}

/** Drives a run until it halts. Ctrl-C, a closed terminal or a polite kill stops it cleanly. */
export async function performJob(order: JobOrder, options: JobOptions): Promise<Run> {
  const { job } = order;
  const store = storeOf(job);
  const { result } = await stoppable(async (signal) => {
    const run = await perform(order, options, options.signal ? AbortSignal.any([signal, options.signal]) : signal);
    const asked = 'resume' in job ? job.resume.input.pullRequest : undefined;
    if (!asked && !run.pullRequest) return run;
    return (await import('../../github/publish.ts')).publishRun(run, asked, { store, signal });
  });
  await (await import('../../team/push/after-run.ts')).pushAfterRun(store, result.id);
  return result;
}

async function perform({ job, wait, batch }: JobOrder, options: JobOptions, signal: AbortSignal): Promise<Run> {
  const store = storeOf(job);
  rememberProject(store.root);
  const { onEvent, onPreparing, onWait } = options;
  const engine = { ...batch, runners: installedRunners(store.root), signal, onEvent, onPreparing };
  // A batch has asked the clients once for all its runs. A login that lapses later fails the next request.
  if (batch) for (const runner of Object.values(engine.runners)) runner.check = async () => 'checked by the batch';
  const waiting = { store, engine, onWait };
  try {
    if ('resume' in job && wait) {
      const { run } = loadRun(chainFolder(store, job.resume.id));
      const willWait = lacksQuota(run) && judgeResume(run, job.resume.input).is === 'going';
      if (willWait) return await waitForQuota(run, job.resume.input, waiting);
    }
    let run = await ('start' in job ? startRun(job.start, engine) : resumeRun(job.resume, engine));
    // One that came as the run was ending was promised to the next agent.
    while (isFinished(run.status) && !whyNotTell(run) && waitingNotes(chainFolder(store, run.id), run).length > 0)
      run = await resumeRun({ store, id: run.id, input: {} }, engine);
    return wait ? await waitForQuota(run, {}, waiting) : run;
  } catch (error) {
    throw isDiskFull(error)
      ? new UserError('The disk is full. Free some space and try again.', { cause: error })
      : error;
  }
}

/** The hidden `worker` command. A batch's run stops when the line closes, whether the batch hung up or was killed. */
export function serveJob(): Promise<void> {
  return takeOrder<JobOrder, Begun>(async (order, begun) => {
    const hungUp = new AbortController();
    const stop = (): void => hungUp.abort();
    process.once('disconnect', stop);
    if (!process.connected) stop();
    const run = await performJob(order, {
      onEvent: (event, { id }) => begun({ id, payers: 'payers' in event ? event.payers : [] }),
      onWait: ({ id }) => begun({ id }),
      signal: order.batch && hungUp.signal,
    }).finally(() => process.off('disconnect', stop));
    begun({ id: run.id });
  });
}
