import type { Finding } from '../protocol/claims.ts';
import type { Reply } from '../protocol/conversation.ts';
import { stageAt } from '../protocol/roles.ts';
import { addReadings, NOTHING_READ, totalTokens } from '../protocol/usage.ts';
import type { EventOf, RunEvent } from './events.ts';
import { carriedOver, EMPTY_METER, withNewConversation, withProcessEnded, withStreamed } from './meter.ts';
import type { Progress, Run, StageRun } from './run.ts';

export const FULL_ALLOWANCE: StageRun['allowance'] = { repairs: 0, recoveries: [], agentMs: 0 };

export function newStage(run: Run, { position, model, reason, continuation, at }: EventOf<'stage_started'>): StageRun {
  const { name, agent } = stageAt(run.plan.stages, position);
  const earlier = continuation?.continues ? run.stages.findLast((stage) => stage.position === position) : undefined;
  return {
    position,
    ...(run.plan.skipped !== undefined && { afterSkip: true }),
    cycle: run.reworks.length,
    name,
    agent,
    model,
    routes: reason === undefined ? [] : [{ model, reason }],
    startedAt: at,
    progress: { is: 'due', message: { kind: 'brief' } },
    conversation: earlier?.conversation ?? null,
    unanswered: null,
    news: [],
    newsTold: 0,
    messages: 0,
    repairs: 0,
    recoveries: [],
    allowance: FULL_ALLOWANCE,
    activeMs: 0,
    meter: earlier ? carriedOver(earlier.meter) : EMPTY_METER,
    context: earlier?.context ?? null,
    continuation,
    reads: [],
    reading: NOTHING_READ,
    contradicted: [],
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
    case 'model_changed': {
      const { model, reason } = event;
      return {
        ...stage,
        model,
        routes: [...stage.routes, { model, reason }],
        allowance: { ...stage.allowance, repairs: 0 },
      };
    }
    case 'tokens_billed':
      return billed(stage, event);
    case 'tool_started':
      return event.call.reads ? { ...stage, reads: [...stage.reads, ...event.call.reads] } : stage;
    case 'read_measured':
      return { ...stage, reading: addReadings(stage.reading, event.reading) };
    case 'submission_seen':
      return { ...stage, progress: { is: 'working', seen: { submission: event.submission } } };
    case 'reply_received':
      return replied({ ...stage, meter: withProcessEnded(stage.meter, event.reported) }, event.reply, event.at);
    case 'question_asked':
      return { ...stage, progress: { is: 'asking', reason: event.reason, questions: event.questions } };
    case 'submission_returned':
      return {
        ...noted(stage, event.findings),
        progress: { is: 'returned', problems: event.problems, file: event.file },
      };
    case 'stage_finished': {
      const progress: Progress = { is: event.result.needsApproval ? 'awaiting_approval' : 'done' };
      return { ...noted(stage, event.findings), progress, result: event.result };
    }
    default:
      return stage;
  }
}

function noted(stage: StageRun, findings: readonly Finding[]): StageRun {
  const untrue = findings.filter(({ code, resolved }) => code === 'claim_contradicted' && !resolved);
  return { ...stage, contradicted: [...stage.contradicted, ...untrue.map(({ subject }) => subject)] };
}

function billed(stage: StageRun, { model, usage, newRequest, longCache, at }: EventOf<'tokens_billed'>): StageRun {
  const latest = (newRequest ? 0 : (stage.context?.latest ?? 0)) + totalTokens(usage);
  const context = {
    first: stage.context?.first ?? latest,
    latest,
    at,
    longCache: Boolean(longCache || stage.context?.longCache),
  };
  return { ...stage, servedBy: model, context, meter: withStreamed(stage.meter, usage, newRequest) };
}

function messageSent(stage: StageRun, { message, conversation }: EventOf<'message_sent'>): StageRun {
  const sent: StageRun = {
    ...stage,
    progress: { is: 'working' },
    conversation,
    newsTold: stage.news.length,
    messages: stage.messages + 1,
    ...(conversation !== stage.conversation && { meter: withNewConversation(stage.meter), context: null }),
  };
  const { allowance } = stage;
  switch (message.kind) {
    case 'brief':
    case 'note':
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

export function replied(stage: StageRun, reply: Reply, at: string): StageRun {
  if (reply.kind === 'handed_out') return { ...stage, progress: { is: 'handed_out', since: at } };
  if (reply.kind === 'fault') return { ...stage, progress: { is: 'faulted', fault: reply.fault, overruled: false } };
  return {
    ...stage,
    progress: { is: 'submitted', submission: reply.kind === 'prose' ? reply.text : reply.submission },
    unanswered: null,
    news: stage.news.slice(stage.newsTold),
    newsTold: 0,
    allowance: { ...stage.allowance, recoveries: [] },
  };
}
