import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { rmdir } from 'node:fs/promises';
import { dirname, join } from 'node:path';
import type { Fault, Reply } from '../../protocol/conversation.ts';
import { orNull, orUndefined } from '../../support/errors.ts';
import { withPrograms } from '../both.ts';
import { ClientEnded, endingUnsent, onAbort } from '../client.ts';
import { faulty, STOPPED_FAULT } from '../faults.ts';
import { fenceAround } from '../fence/fence.ts';
import type { AgentRequest, Runner } from '../runner.ts';
import { askCodex, checkCodexLogin, checkCodexSandbox, checkRequirements } from './check.ts';
import { type Gate, openGate } from './gate.ts';
import { threadSettings, turnSettings } from './invocation.ts';
import { AppServer, RefusedCall } from './server.ts';
import { replyIn, strictForm } from './strict-schema.ts';
import { Turn } from './turn.ts';

/** Time for an interrupted turn to tell its tokens. */
const INTERRUPT_MS = 2000;
const LOST: Fault = { kind: 'conversation_lost', message: 'Codex no longer has the conversation.' };
/** While a command runs, Codex's sandbox guards each of these that is missing by making it as an empty folder. */
const PLACEHOLDERS = ['.agents', '.aws', '.codex', '.git'];

/** Runs each message as one process of the user's own Codex. It reports no cost, so `reported` is always null. */
export function codexRunner(env: NodeJS.ProcessEnv, cwd: string): Runner {
  return {
    check: (plan) =>
      askCodex(env, cwd, async (server, client) => {
        const login = await checkCodexLogin(server);
        await checkRequirements(server, plan.settings.permissions);
        if (plan.settings.permissions !== 'shell') await checkCodexSandbox(server);
        return `${login}, for ${client}`;
      }),
    async send(request, listener, signal) {
      const absent = PLACEHOLDERS.map((name) => join(request.root, name)).filter((folder) => !existsSync(folder));
      const turn = new Turn(request, listener);
      const gate = await openGate((call) => turn.judge(call));
      try {
        const reply = await converse(env, request, { turn, gate, signal });
        if (reply.kind === 'submission') listener.onActivity({ type: 'submission_seen', submission: reply.submission });
        return { reply, reported: null };
      } catch (error) {
        return endingUnsent(error);
      } finally {
        await gate.close();
        // A command that was cut off leaves them behind. Most were never made, and one that is not empty stays.
        await Promise.allSettled(absent.map((folder) => rmdir(folder)));
      }
    },
  };
}

async function converse(
  env: NodeJS.ProcessEnv,
  request: AgentRequest,
  { turn, gate, signal }: { turn: Turn; gate: Gate; signal: AbortSignal },
): Promise<Reply> {
  const form = strictForm(request);
  const fence = await fenceAround(request, env);
  const server = new AppServer({ ...withPrograms(env, request), NEURALRELAY_STAGE: '1' }, request.root, gate.flags);
  let threadId: string | undefined;
  let deadline: NodeJS.Timeout | undefined;
  const interrupt = (): void => {
    // Unless it has a fault of its own, the run was stopped.
    turn.fault ??= STOPPED_FAULT;
    if (deadline) return;
    deadline = setTimeout(() => void server.close(), turn.id ? INTERRUPT_MS : 0);
    // It is refused if the turn has just ended by itself.
    if (turn.id) server.call('turn/interrupt', { threadId, turnId: turn.id }).catch(() => {});
  };
  server.onNotice = (method, params) => {
    transcribe(request.transcriptFile, method, params);
    turn.hear(method, params);
    if (turn.status) void server.close();
    else if (turn.fault) interrupt();
  };
  /** Gives the fault that stands unless the turn says otherwise. */
  const carry = async (): Promise<Fault> => {
    await server.greet();
    const bounds = { fence, hidden: gate.folder, trust: await gate.trust(server) };
    const opened = await openThread(server, request, threadSettings(request, await server.userConfig(), bounds));
    if (opened === null) return LOST;
    threadId = opened.thread.id;
    turn.model = opened.model;
    if (!turn.fault) await server.call('turn/start', { threadId, ...turnSettings(request, form.schema) });
    return { kind: 'crashed', message: `The agent had not finished. ${server.endedEarly(await server.ended).message}` };
  };

  let failure: Fault;
  try {
    failure = await onAbort(signal, interrupt, carry());
  } catch (error) {
    if (!(error instanceof RefusedCall || error instanceof ClientEnded)) throw error;
    failure = { kind: error instanceof RefusedCall ? 'request_rejected' : 'crashed', message: error.message };
  } finally {
    await server.close();
    clearTimeout(deadline);
    turn.endCalls();
  }
  const reply = replyIn(turn.answer ?? '', form);
  const hasAnswered = turn.status === 'completed' || (turn.limit !== undefined && turn.fault === turn.limit);
  return !hasAnswered || (turn.fault && reply.kind === 'prose') ? faulty(turn.fault ?? failure) : reply;
}

type Opened = { thread: { id: string }; model: string };

/** Codex names its own conversations, so its name for ours is kept beside the transcript. Null if it is lost. */
async function openThread(server: AppServer, request: AgentRequest, settings: object): Promise<Opened | null> {
  const file = join(dirname(request.transcriptFile), `${request.conversation.id}.codex-thread`);
  if (request.conversation.isNew) {
    const opened = await server.call<Opened>('thread/start', settings);
    writeFileSync(file, opened.thread.id);
    return opened;
  }
  if (!existsSync(file)) return null;
  const resumed = { ...settings, threadId: readFileSync(file, 'utf8'), excludeTurns: true };
  return orNull(server.call<Opened>('thread/resume', resumed), (error) => error instanceof RefusedCall);
}

/** Deltas are pieces of text that come again whole, and what is said of the account is no part of a run. */
function transcribe(file: string, method: string, params: object): void {
  if (/delta$|^account\//i.test(method)) return;
  // The transcript is only for people to read. The journal reports a full disk.
  orUndefined(() => appendFileSync(file, `${JSON.stringify({ method, params })}\n`));
}
