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
import { exitCodeOf } from '../exit-codes.ts';
import { stoppable } from '../stoppable.ts';
import { takeOrder } from './detach.ts';

/** Plain data, so that it can be handed to a detached process. */
export type Job = { start: StartRequest } | { resume: ResumeRequest };

export interface JobOptions extends Pick<EngineOptions, 'onEvent' | 'onPreparing'> {
  /** Whether to sleep through a spent quota, and go on. */
  wait: boolean;
  onWait: (run: Run, until: Date) => void;
  /** What a batch sets for each of its runs. Its signal stops the run, as Ctrl-C does. */
  batch?: Pick<EngineOptions, 'runners' | 'signal' | 'ceilingUsd'>;
}

export function storeOf(job: Job): ChainStore {
  return 'start' in job ? { root: job.start.root, handoffDir: job.start.plan.settings.handoffDir } : job.resume.store;
}

/** Drives a run until it halts. Ctrl-C, a closed terminal or a polite kill stops it cleanly. */
export async function performJob(job: Job, options: JobOptions): Promise<Run> {
  const { result: run } = await stoppable(async (signal) =>
    withPullRequest(job, await perform(job, options, signal), signal),
  );
  await (await import('../../team/push/after-run.ts')).pushAfterRun(storeOf(job), run.id);
  return run;
}

async function withPullRequest(job: Job, run: Run, signal: AbortSignal): Promise<Run> {
  const asked = 'resume' in job ? job.resume.input.pullRequest : undefined;
  if (!asked && !run.pullRequest) return run;
  const { publishRun } = await import('../../github/publish.ts');
  return publishRun(run, asked, { store: storeOf(job), signal });
}

async function perform(job: Job, options: JobOptions, interrupt: AbortSignal): Promise<Run> {
  const signal = options.batch ? AbortSignal.any([interrupt, options.batch.signal]) : interrupt;
  const store = storeOf(job);
  rememberProject(store.root);
  const { onEvent, onPreparing, onWait } = options;
  const engine = { runners: installedRunners(store.root), ...options.batch, signal, onEvent, onPreparing };
  const waiting = { store, engine, onWait };
  try {
    if ('resume' in job && options.wait) {
      const { run } = loadRun(chainFolder(store, job.resume.id));
      const willWait = lacksQuota(run) && judgeResume(run, job.resume.input).is === 'going';
      if (willWait) return await waitForQuota(run, job.resume.input, waiting);
    }
    let run = await ('start' in job ? startRun(job.start, engine) : resumeRun(job.resume, engine));
    // One that came as the run was ending was promised to the next agent.
    while (isFinished(run.status) && !whyNotTell(run) && waitingNotes(chainFolder(store, run.id), run).length > 0)
      run = await resumeRun({ store, id: run.id, input: {} }, engine);
    return options.wait ? await waitForQuota(run, {}, waiting) : run;
  } catch (error) {
    throw isDiskFull(error)
      ? new UserError('The disk is full. Free some space and try again.', { cause: error })
      : error;
  }
}

/** The hidden `worker` command. */
export function serveDetached(): Promise<number> {
  return takeOrder<{ job: Job; wait: boolean }>(async ({ job, wait }, begun) => {
    const run = await performJob(job, { wait, onEvent: (_, { id }) => begun(id), onWait: ({ id }) => begun(id) });
    begun(run.id);
    return exitCodeOf(run);
  });
}
