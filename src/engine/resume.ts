import { statSync } from 'node:fs';
import { join } from 'node:path';
import { keepAttachments } from '../chain/attachments.ts';
import type { RunEvent, UserInput } from '../chain/events.ts';
import { withWaitingNotes } from '../chain/inbox.ts';
import { JOURNAL_FILE, transcriptFile } from '../chain/layout.ts';
import { changedPlan } from '../chain/plan-changes.ts';
import { currentStage } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { appendEvent, type ChainStore, chainFolder, loadRun } from '../chain/store.ts';
import { commandsAmong } from '../pipeline/attribution.ts';
import { requestOnResume } from '../pipeline/ledger/requests.ts';
import { judgeResume, withNotesHeeded } from '../pipeline/resumption.ts';
import { ownIdentity } from '../processes/identity.ts';
import type { Repository } from '../project/git/repository.ts';
import { type Activity, INTERRUPTED, type Reply } from '../protocol/conversation.ts';
import { stageAt } from '../protocol/roles.ts';
import { payersOf } from '../runners/installed.ts';
import { UserError } from '../support/errors.ts';
import { packageVersion } from '../support/package-files.ts';
import { withRunContext } from './context.ts';
import { driveRun } from './drive.ts';
import type { EngineOptions, RunContext } from './engine.ts';
import { OUTLIVES_MS } from './kept/keeper.ts';
import { withRun } from './locks.ts';
import { unusedName } from './plan-file.ts';
import { policyFor } from './policy.ts';
import { checkRunners } from './start.ts';
import { reopenWorktree } from './worktree/open.ts';

export interface ResumeRequest {
  store: ChainStore;
  id: string;
  input: UserInput;
  /** Files that go with the answer or the note. */
  attach?: string[];
}

/** Drives a run on until it halts. One that has nothing to go on with is returned as it is. */
export async function resumeRun(request: ResumeRequest, options: EngineOptions): Promise<Run> {
  const { store, id } = request;
  return withRun(store, id, async (repository) => {
    const folder = chainFolder(store, id);
    // Read under the lock, since another resume may have moved the run on a moment ago.
    const run = withWaitingNotes(folder, loadRun(folder).run);
    const input = withNotesHeeded(run, request.input);
    const verdict = judgeResume(run, input);
    if (verdict.is === 'refused') throw new UserError(verdict.why);
    if (verdict.is === 'idle') return run;

    const plan = changedPlan(run.plan, input);
    await Promise.all([checkRunners(plan, options), requireSnapshots(run, repository)]);
    const attachments = request.attach?.length ? keepAttachments(folder, request.attach) : undefined;
    // The user may have edited the first.
    const output = run.plan.output && input.rework !== undefined ? unusedName(run.plan.output) : undefined;
    const goOn = (context: RunContext): Promise<Run> =>
      continueRun(context, { ...input, attachments, output }, options);
    const { worktree } = run;
    return worktree === null
      ? withRunContext({ folder, repository, plan, signal: options.signal }, goOn)
      : reopenWorktree({ origin: repository, path: worktree.path, folder, plan }, { run, worktree }, options, goOn);
  });
}

export async function requireSnapshots(run: Run, repository: Repository): Promise<void> {
  if (await repository.has(run.tree)) return;
  throw new UserError(
    `The snapshots of run ${run.id} are not in this repository: they were cleaned, or the chain was copied here.`,
  );
}

export async function continueRun(context: RunContext, input: UserInput, options: EngineOptions): Promise<Run> {
  const lastAliveAt = catchUp(context, options.runners);
  const before = loadRun(context.folder);
  const claim = requestOnResume(before.run, input);
  const payers = payersOf(changedPlan(before.run.plan, input), options.runners);
  const resumed = { version: packageVersion(), process: ownIdentity(), input, lastAliveAt, claim, payers };
  return driveRun(context, { type: 'run_resumed', ...resumed }, options, before);
}

/** A record, so that the compiler sees to it that none is left out. */
const ACTIVITIES: Record<Activity['type'], true> = {
  phase_changed: true,
  tool_started: true,
  tool_ended: true,
  tool_denied: true,
  tokens_billed: true,
  submission_seen: true,
};

/**
 * Journals what a run missed if it was cut off while an agent worked. The agent outlives the engine for a moment, in
 * which it may edit a file, submit, and report its cost. Returns when the run was last known to be going.
 */
function catchUp({ folder, repository }: RunContext, runners: EngineOptions['runners']): string {
  const touchedAt = statSync(join(folder, JOURNAL_FILE)).mtime.toISOString();
  const { run, events } = loadRun(folder);
  const stage = run.stages.at(-1);
  if (stage?.progress.is !== 'working') return touchedAt;
  const planned = stageAt(run.plan.stages, stage.position);
  const recalled = runners[planned.runner].recall?.({
    root: repository.root,
    policy: policyFor(run.plan, planned, repository.root),
    transcriptFile: join(folder, transcriptFile(stage, stage.messages)),
  });
  if (recalled === undefined) return touchedAt;

  // At the client's own times, which tell what a command changed from what the user did.
  let caught = run;
  let time = events.findLast((event) => event.type !== 'run_halted')?.at ?? run.updatedAt;
  for (const { at = time, ...activity } of recalled.activities.slice(activitiesHeard(events))) {
    time = later(time, at);
    const isCutOff = activity.type === 'tool_ended' && activity.ran;
    caught = appendEvent(folder, isCutOff ? { ...activity, cutOff: true } : activity, time);
  }
  const wasRunning = commandsAmong(caught.unobserved ?? []).some(({ endedAt }) => endedAt === undefined);
  const goneBy = Math.min(Date.now(), Date.parse(touchedAt) + (wasRunning ? OUTLIVES_MS : 0));
  const lastAliveAt = later(time, new Date(goneBy).toISOString());
  const { reported } = recalled;
  if (reported)
    appendEvent(folder, { type: 'reply_received', reply: replySoFar(currentStage(caught)), reported }, lastAliveAt);
  return lastAliveAt;
}

function replySoFar({ progress }: StageRun): Reply {
  const taken = progress.is === 'working' ? progress.seen : undefined;
  return taken ? { kind: 'submission', submission: taken.submission } : { kind: 'fault', fault: INTERRUPTED };
}

function later(a: string, b: string): string {
  return Date.parse(b) > Date.parse(a) ? b : a;
}

function activitiesHeard(events: readonly RunEvent[]): number {
  const sent = events.findLastIndex((event) => event.type === 'message_sent');
  return events.slice(sent + 1).filter((event) => event.type in ACTIVITIES).length;
}
