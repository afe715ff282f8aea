import { type Fault, INTERRUPTED } from '../protocol/conversation.ts';
import { pendingPullRequest } from '../protocol/github.ts';
import type { Plan } from '../protocol/plan.ts';
import { mayWrite, stageAt } from '../protocol/roles.ts';
import { onRunner } from '../protocol/runners.ts';
import type { EventOf, UserInput } from './events.ts';
import { FULL_ALLOWANCE, replied } from './fold-stage.ts';
import { withProcessEnded } from './meter.ts';
import type { Progress, Run, StageRun, TimedCall } from './run.ts';

const MOVED: Fault = { kind: 'conversation_lost', message: 'The stage was given to another runner.' };

export function foldResume(run: Run, event: EventOf<'run_resumed'>): Run {
  const resumed = withInput(run, event);
  const plan = withRunners(resumed.plan, event.input.runners);
  const stages = resumed.stages.map((stage) => {
    const [before, after] = [stageAt(run.plan.stages, stage.position), stageAt(plan.stages, stage.position)];
    if (after.runner === before.runner) return stage;
    const keepsModel = stage.progress.is === 'done' || after.model === before.model;
    return withoutConversation(keepsModel ? stage : { ...stage, model: after.model });
  });
  return { ...resumed, plan, stages };
}

export function withRunners(plan: Plan, runners: UserInput['runners'] = {}): Plan {
  const byStage = new Map(Object.entries(runners));
  return {
    ...plan,
    stages: plan.stages.map((stage) => onRunner(stage, byStage.get(stage.name) ?? stage.runner)),
  };
}

/** A conversation belongs to the runner that began it. The next message, in this cycle or a later one, takes over. */
function withoutConversation(stage: StageRun): StageRun {
  const unfinished = stage.progress.is === 'handed_out' || stage.progress.is === 'faulted';
  const progress: Progress = unfinished ? { is: 'due', message: { kind: 'restart', fault: MOVED } } : stage.progress;
  return { ...stage, conversation: null, progress };
}

function withInput(run: Run, { process, input, lastAliveAt, at }: EventOf<'run_resumed'>): Run {
  const current = run.stages.at(-1);
  const { settings } = run.plan;
  const allow = [...new Set([...settings.allow, ...(input.allow ?? [])])];
  const resumed: Run = {
    ...run,
    status: 'running',
    reason: null,
    unseenChanges: true,
    pullRequest: pendingPullRequest(run.pullRequest, input.pullRequest),
    process,
    plan: { ...run.plan, settings: { ...settings, allow, budgetUsd: input.budgetUsd ?? settings.budgetUsd } },
    // The tree may have been edited while nothing was watching.
    unobserved: [...endCalls(run.unobserved ?? [], lastAliveAt), ...outsideWork(run, at)],
    byproducts: input.submission?.file ? [...run.byproducts, input.submission.file] : run.byproducts,
  };
  if (input.rework !== undefined) {
    return { ...resumed, requestedRework: input.rework, cycleLimit: run.reworks.length + 1 };
  }
  if (current === undefined) return resumed;

  return {
    ...resumed,
    stages: run.stages.with(-1, resumeStage(current, input, { halted: run.status !== 'running', at })),
    answers: input.answer
      ? [...run.answers, { stage: current.name, asked: asked(current), answer: input.answer }]
      : run.answers,
    claims: input.approve
      ? run.claims.map((claim) => (claim.dismissal ? { ...claim, dismissal: 'approved' } : claim))
      : run.claims,
  };
}

/** No tool call is seen of a stage that was handed out, so if it may write, all that changed meanwhile is its work. */
function outsideWork(run: Run, now: string): TimedCall[] {
  const stage = run.stages.at(-1);
  if (stage?.progress.is !== 'handed_out' || !mayWrite(stageAt(run.plan.stages, stage.position))) return [];
  return [{ id: '', tool: '', summary: '', effect: 'any', ran: true, startedAt: stage.progress.since, endedAt: now }];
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

function asked({ progress }: StageRun): string {
  return progress.is === 'asking' ? [progress.reason, ...progress.questions].join(' ') : '';
}
