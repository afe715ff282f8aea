import type { Claim } from '../protocol/claims.ts';
import { type Fault, INTERRUPTED } from '../protocol/conversation.ts';
import { pendingPullRequest } from '../protocol/github.ts';
import type { Plan } from '../protocol/plan.ts';
import type { Said } from '../protocol/requests.ts';
import { mayWrite, stageAt } from '../protocol/roles.ts';
import type { EventOf, UserInput } from './events.ts';
import { FULL_ALLOWANCE, replied } from './fold-stage.ts';
import { withProcessEnded } from './meter.ts';
import { changedPlan } from './plan-changes.ts';
import { currentStage, questionOf } from './queries.ts';
import { type Progress, type Run, type StageRun, type TimedCall, TREE_MOVED } from './run.ts';

const MOVED: Fault = { kind: 'conversation_lost', message: 'The stage was given to another runner.' };

export function foldResume(before: Run, event: EventOf<'run_resumed'>): Run {
  const { process, input, lastAliveAt } = event;
  // The approval is then for the tree, and not for a stage that may be waiting too.
  const treeApproved = before.reason?.code === TREE_MOVED && input.approve === true;
  const run = withReply(before, treeApproved ? { ...event, input: { ...input, approve: false } } : event);
  const plan = changedPlan(before.plan, input);
  return {
    ...run,
    status: 'running',
    reason: null,
    process,
    version: event.version ?? before.version,
    treeApproved,
    plan,
    stages: run.stages.map((stage) => replanned(stage, before.plan, plan)),
    // The tree may have been edited while nothing was watching.
    unobserved: [...endCalls(before.unobserved ?? [], lastAliveAt), ...outsideWork(before, event)],
    unseenChanges: true,
    besideBase: false,
    byproducts: input.submission?.file ? [...run.byproducts, input.submission.file] : run.byproducts,
    // Its folder is made again before the run goes on.
    worktree: run.worktree && { ...run.worktree, removed: null },
    pullRequest: pendingPullRequest(run.pullRequest, input.pullRequest),
  };
}

/** What the user says to the stage that waits, or to a run that has finished. */
function withReply(before: Run, { input, at, claim }: EventOf<'run_resumed'>): Run {
  const { rework, feedback, answer, attachments = [] } = input;
  const asked = questionOf(before);
  const as = rework === undefined ? (asked ? 'answer' : 'revision') : 'rework';
  const text = rework ?? answer ?? '';
  const isSaid = text !== '' || attachments.length > 0;
  const isReplanned = rework !== undefined && before.command === 'plan';
  const open = isReplanned ? withLastStageBack(before) : before;
  const run = isSaid ? withSaid(open, { as, text, attachments, at, ...(asked && { asked }) }, claim) : open;
  if (isReplanned) return run;
  if (rework !== undefined) {
    const claims = feedback ? [...run.claims.filter(({ quoted }) => quoted === undefined), ...feedback] : run.claims;
    return { ...run, claims, requestedRework: rework, cycleLimit: run.reworks.length + 1 };
  }
  const current = run.stages.at(-1);
  if (current === undefined) return run;
  return {
    ...run,
    stages: run.stages.with(-1, resumeStage(current, input, { halted: run.status !== 'running', at })),
    claims: input.approve
      ? run.claims.map((one) => (one.dismissal ? { ...one, dismissal: 'approved' } : one))
      : run.claims,
  };
}

function withLastStageBack(run: Run): Run {
  const progress: Progress = { is: 'due', message: { kind: 'revise', text: '' } };
  return { ...run, stages: run.stages.with(-1, { ...currentStage(run), progress, allowance: FULL_ALLOWANCE }) };
}

export function withSaid(run: Run, given: Said, claim: Claim | undefined): Run {
  const last = run.stages.at(-1);
  const current = last?.progress.is === 'done' ? undefined : last;
  const said = { ...given, ...(current && { stage: current.name }), ...(claim && { claim: claim.id }) };
  return {
    ...run,
    said: [...run.said, said],
    claims: claim ? [...run.claims, claim] : run.claims,
    stages: current ? run.stages.with(-1, { ...current, news: [...current.news, said] }) : run.stages,
  };
}

function replanned(stage: StageRun, oldPlan: Plan, newPlan: Plan): StageRun {
  const [before, after] = [stageAt(oldPlan.stages, stage.position), stageAt(newPlan.stages, stage.position)];
  const moved = after.runner === before.runner ? stage : withoutConversation(stage);
  const sameChoice = after.model === before.model && after.routing === before.routing;
  // The router's reasons were for the model that the stage no longer has.
  return sameChoice || stage.progress.is === 'done' ? moved : { ...moved, model: after.model, routes: [] };
}

/** A conversation belongs to the runner that began it. The next message, in this cycle or a later one, takes over. */
function withoutConversation(stage: StageRun): StageRun {
  const unfinished = stage.progress.is === 'handed_out' || stage.progress.is === 'faulted';
  const progress: Progress = unfinished ? { is: 'due', message: { kind: 'restart', fault: MOVED } } : stage.progress;
  return { ...stage, conversation: null, progress };
}

/** No tool call is seen of a stage that was handed out, so if it may write, all that changed meanwhile is its work. */
function outsideWork(run: Run, { at, input }: EventOf<'run_resumed'>): TimedCall[] {
  const stage = run.stages.at(-1);
  if (stage?.progress.is !== 'handed_out' || !mayWrite(stageAt(run.plan.stages, stage.position))) return [];
  const time = { startedAt: stage.progress.since, endedAt: at };
  const submitted = JSON.stringify(input.submission?.value);
  return [{ id: '', tool: '', summary: '', effect: 'any', ran: true, ...time, submitted }];
}

/** The calls that were still running ended with the agent. */
export function endCalls(calls: readonly TimedCall[], at: string): TimedCall[] {
  return calls.map((call) => ({ ...call, endedAt: call.endedAt ?? at }));
}

/** `halted` is false for a run that was cut off, which goes on exactly as it would have. */
function resumeStage(stage: StageRun, input: UserInput, { halted, at }: { halted: boolean; at: string }): StageRun {
  const { answer, approve, allow = [], submission } = input;
  const { progress } = stage;
  const afresh = { ...stage, allowance: FULL_ALLOWANCE };
  switch (progress.is) {
    case 'working': {
      const cutOff = { ...stage, meter: withProcessEnded(stage.meter, null) };
      if (progress.seen) return replied(cutOff, { kind: 'submission', submission: progress.seen.submission }, at);
      return { ...cutOff, progress: { is: 'faulted', fault: INTERRUPTED, overruled: true } };
    }
    case 'faulted':
      if (halted) return { ...afresh, progress: { ...progress, overruled: true } };
      return ['stopped', 'interrupted'].includes(progress.fault.kind)
        ? { ...stage, progress: { ...progress, overruled: true } }
        : stage;
    case 'returned':
      return halted ? afresh : stage;
    case 'handed_out':
      return submission ? replied(stage, { kind: 'submission', submission: submission.value }, at) : stage;
    case 'asking':
      if (answer === undefined && allow.length === 0) return stage;
      return { ...afresh, progress: { is: 'due', message: { kind: 'answer', text: answer, allowed: allow } } };
    case 'awaiting_approval':
      if (approve) return { ...stage, progress: { is: 'done' } };
      return answer === undefined
        ? stage
        : { ...afresh, progress: { is: 'due', message: { kind: 'revise', text: answer } } };
    default:
      return stage;
  }
}
