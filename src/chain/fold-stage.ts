import type { Reply } from '../protocol/conversation.ts';
import { stageAt } from '../protocol/roles.ts';
import type { EventOf, RunEvent } from './events.ts';
import { EMPTY_METER, withNewConversation, withProcessEnded, withStreamed } from './meter.ts';
import type { Progress, Run, StageRun } from './run.ts';

export const FULL_ALLOWANCE: StageRun['allowance'] = { repairs: 0, recoveries: [], agentMs: 0 };

export function newStage(run: Run, { position, model, at }: EventOf<'stage_started'>): StageRun {
  const { name, agent } = stageAt(run.plan.stages, position);
  return {
    position,
    cycle: run.reworks.length,
    name,
    agent,
    model,
    startedAt: at,
    progress: { is: 'due', message: { kind: 'brief' } },
    conversation: null,
    unanswered: null,
    messages: 0,
    repairs: 0,
    recoveries: [],
    allowance: FULL_ALLOWANCE,
    activeMs: 0,
    meter: EMPTY_METER,
    result: null,
  };
}

/** What an event does to the latest stage. `elapsed` is the running time since the event before. */
export function foldStage(before: StageRun, event: RunEvent, elapsed: number): StageRun {
  if (before.progress.is === 'done') return before;
  const agentMs = before.allowance.agentMs + (before.progress.is === 'working' ? elapsed : 0);
  const stage = { ...before, activeMs: before.activeMs + elapsed, allowance: { ...before.allowance, agentMs } };

  switch (event.type) {
    case 'message_sent':
      return messageSent(stage, event);
    case 'tokens_billed':
      return { ...stage, servedBy: event.model, meter: withStreamed(stage.meter, event.usage, event.newRequest) };
    case 'submission_seen':
      return { ...stage, progress: { is: 'working', seen: { submission: event.submission } } };
    case 'reply_received':
      return replied({ ...stage, meter: withProcessEnded(stage.meter, event.reported) }, event.reply);
    case 'question_asked':
      return { ...stage, progress: { is: 'asking', reason: event.reason, questions: event.questions } };
    case 'submission_returned':
      return { ...stage, progress: { is: 'returned', problems: event.problems, file: event.file } };
    case 'stage_finished': {
      const progress: Progress = { is: event.result.needsApproval ? 'awaiting_approval' : 'done' };
      return { ...stage, progress, result: event.result };
    }
    default:
      return stage;
  }
}

function messageSent(stage: StageRun, { message, conversation }: EventOf<'message_sent'>): StageRun {
  const sent: StageRun = {
    ...stage,
    progress: { is: 'working' },
    conversation,
    messages: stage.messages + 1,
    meter: conversation === stage.conversation ? stage.meter : withNewConversation(stage.meter),
  };
  const { allowance } = stage;
  switch (message.kind) {
    case 'brief':
      return sent;
    case 'answer':
    case 'revise':
      return { ...sent, unanswered: message };
    case 'repair':
      return {
        ...sent,
        unanswered: message,
        repairs: stage.repairs + 1,
        allowance: { ...allowance, repairs: allowance.repairs + 1 },
      };
    default: {
      // Going on at the user's word uses up nothing of what the engine may try by itself.
      const byUser = stage.progress.is === 'faulted' && stage.progress.overruled;
      const tried = { recovery: message.kind, fault: message.fault };
      return {
        ...sent,
        recoveries: [...stage.recoveries, tried],
        allowance: byUser ? allowance : { ...allowance, recoveries: [...allowance.recoveries, tried] },
      };
    }
  }
}

export function replied(stage: StageRun, reply: Reply): StageRun {
  if (reply.kind === 'fault') return { ...stage, progress: { is: 'faulted', fault: reply.fault, overruled: false } };
  return {
    ...stage,
    progress: { is: 'submitted', submission: reply.kind === 'prose' ? reply.text : reply.submission },
    unanswered: null,
    allowance: { ...stage.allowance, recoveries: [] },
  };
}
