import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import type { Fault, Reply } from '../../protocol/conversation.ts';
import { errorMessage, UserError } from '../../support/errors.ts';
import { faulty, STOPPED_FAULT, undelivered } from '../faults.ts';
import type { AgentRequest, Listener, Runner } from '../runner.ts';
import { askCodex, checkCodexLogin, checkCodexSandbox } from './check.ts';
import { threadSettings, turnSettings } from './invocation.ts';
import { watchPlaceholders } from './leftovers.ts';
import { AppServer, findCodex, RefusedCall } from './server.ts';
import { strictForm } from './strict-schema.ts';
import { Turn } from './turn.ts';

/** Time for an interrupted turn to tell its tokens. */
const INTERRUPT_MS = 2000;
const LOST: Fault = { kind: 'conversation_lost', message: 'Codex no longer has the conversation.' };

/** Runs each message as one process of the user's own Codex. It reports no cost, so `reported` is always null. */
export function codexRunner(env: NodeJS.ProcessEnv, cwd: string): Runner {
  return {
    check: (plan) =>
      askCodex(env, cwd, async (server, client) => {
        const login = await checkCodexLogin(server);
        await checkCodexSandbox(server, plan.settings.permissions);
        return `${client}, logged in (${login})`;
      }),
    async send(request, listener, signal) {
      let command: string;
      try {
        command = findCodex(env);
      } catch (error) {
        return undelivered({ kind: 'client_missing', message: errorMessage(error) });
      }
      const removePlaceholders = watchPlaceholders(request.root);
      const server = new AppServer(command, { ...env, NEURALRELAY_STAGE: '1' }, request.root);
      return { reply: await converse(server, request, listener, signal).finally(removePlaceholders), reported: null };
    },
  };
}

async function converse(
  server: AppServer,
  request: AgentRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<Reply> {
  const form = strictForm(request);
  let threadId: string | undefined;
  const turn: Turn = new Turn(request, listener, (text) => {
    // It is refused if the turn has just ended.
    server.call('turn/steer', { threadId, expectedTurnId: turn.id, input: [{ type: 'text', text }] }).catch(() => {});
  });
  let deadline: NodeJS.Timeout | undefined;
  const interrupt = (): void => {
    if (deadline) return;
    deadline = setTimeout(() => void server.close(), turn.id ? INTERRUPT_MS : 0);
    // It is refused if the turn has just ended by itself.
    if (turn.id) server.call('turn/interrupt', { threadId, turnId: turn.id }).catch(() => {});
  };
  const stop = (): void => {
    turn.fault ??= STOPPED_FAULT;
    interrupt();
  };
  server.handler = (method, params) => {
    transcribe(request.transcriptFile, method, params);
    const answer = turn.hear(method, params);
    if (turn.status) void server.close();
    else if (turn.fault) interrupt();
    return answer;
  };
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);

  let failure: Fault | undefined;
  try {
    await server.greet();
    const thread = await openThread(server, request);
    if (thread === undefined) return faulty(LOST);
    threadId = thread.id;
    turn.model = thread.model;
    if (!turn.fault) await server.call('turn/start', { threadId, ...turnSettings(request, form.schema) });
    failure = { kind: 'crashed', message: `The agent had not finished. ${await server.ended}` };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    failure = { kind: error instanceof RefusedCall ? 'request_rejected' : 'crashed', message: error.message };
  } finally {
    await server.close();
    clearTimeout(deadline);
    signal.removeEventListener('abort', stop);
    turn.endCalls();
  }
  const reply = form.read(turn.answer ?? '');
  if (turn.status !== 'completed' || (turn.fault && reply.kind === 'prose')) return faulty(turn.fault ?? failure);
  if (reply.kind === 'submission') listener.onActivity({ type: 'submission_seen', submission: reply.submission });
  return reply;
}

/** Codex names its own conversations, so its name for ours is kept beside the transcript. Undefined if it is lost. */
async function openThread(
  server: AppServer,
  request: AgentRequest,
): Promise<{ id: string; model: string } | undefined> {
  type Opened = { thread: { id: string }; model: string };
  const { conversation, transcriptFile } = request;
  const file = join(dirname(transcriptFile), `${conversation.id}.codex-thread`);
  const settings = threadSettings(request, await server.userConfig());
  if (conversation.isNew) {
    const { thread, model } = await server.call<Opened>('thread/start', settings);
    writeFileSync(file, thread.id);
    return { id: thread.id, model };
  }
  if (!existsSync(file)) return undefined;
  try {
    const threadId = readFileSync(file, 'utf8');
    const { thread, model } = await server.call<Opened>('thread/resume', { ...settings, threadId });
    return { id: thread.id, model };
  } catch (error) {
    if (error instanceof RefusedCall) return undefined;
    throw error;
  }
}

/** Deltas are pieces of text that come again whole, and what is said of the account is no part of a run. */
function transcribe(file: string, method: string, params: object): void {
  if (/delta$|^account\//i.test(method)) return;
  try {
    appendFileSync(file, `${JSON.stringify({ method, params })}\n`);
  } catch {
    // The transcript is only for people to read. The journal reports a full disk.
  }
}
