import type { StageRun } from '../chain/run.ts';
import type { Fault, FaultKind, Recovery } from '../protocol/conversation.ts';
import type { Step } from './next-step.ts';

/** What the engine tries by itself, in order. Each is tried once for each kind of fault, until the agent next replies. */
const LADDERS: Record<FaultKind, Recovery[]> = {
  stalled: ['continue', 'restart'],
  crashed: ['continue', 'restart'],
  // The client has already retried for minutes, and a fresh conversation would meet the same service.
  service_unavailable: ['continue'],
  // An agent that loops again after being told would only spend more in a fresh conversation.
  no_progress: ['continue'],
  turn_limit: ['wrap_up'],
  stage_timeout: ['wrap_up'],
  // What was kept back pays for the handoff and the later stages. With nothing left, the run pauses before this is sent.
  budget: ['wrap_up'],
  context_full: ['restart'],
  conversation_lost: ['restart'],
  request_rejected: ['restart'],
  authentication: [],
  billing: [],
  model_not_found: [],
  client_missing: [],
  quota: [],
  steered: [],
  stopped: [],
  interrupted: [],
};

/** Faults that lie in the conversation itself, so that going on with it would meet them again. */
const SPOILT: FaultKind[] = ['context_full', 'conversation_lost', 'request_rejected', 'no_progress'];

export function recover(stage: StageRun, fault: Fault, overruled: boolean): Step {
  if (fault.kind === 'steered') return { do: 'send', message: { kind: 'note' } };
  const recovery = overruled ? afterResume(stage, fault) : nextRung(stage, fault);
  if (recovery) return { do: 'send', message: { kind: recovery, fault } };

  const reason = { code: fault.kind, message: `${stage.name}: ${fault.message}`, resets_at: fault.resetsAt };
  if (fault.kind === 'stopped') return { do: 'halt', status: 'stopped', reason };
  return { do: 'halt', status: fault.kind === 'quota' || fault.kind === 'budget' ? 'paused' : 'failed', reason };
}

function nextRung(stage: StageRun, { kind, isFinal }: Fault): Recovery | undefined {
  if (isFinal) return undefined;
  const tried = stage.allowance.recoveries.filter(({ fault }) => fault.kind === kind);
  const rung = LADDERS[kind][tried.length];
  // A conversation in which the model never answered has nothing to hand off.
  return rung === 'wrap_up' && stage.meter.conversationRequests === 0 ? undefined : rung;
}

function afterResume(stage: StageRun, fault: Fault): Recovery {
  return SPOILT.includes(fault.kind) && stage.conversation !== null ? 'restart' : 'continue';
}

/**
 * Whether a message goes to a new conversation. One in which the model never answered holds nothing worth keeping,
 * and the client may not have saved it.
 */
export function startsConversation(stage: StageRun, kind: string): boolean {
  if (stage.conversation === null || kind === 'restart') return true;
  return (kind === 'continue' || kind === 'note') && stage.meter.conversationRequests === 0;
}
