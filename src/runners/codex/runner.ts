import { appendFileSync, existsSync, readFileSync, writeFileSync } from 'node:fs';
import { mkdtemp, rmdir } from 'node:fs/promises';
import { tmpdir } from 'node:os';
import { dirname, join } from 'node:path';
import type { Fault, Reply } from '../../protocol/conversation.ts';
import { orNull, orUndefined, UserError } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { withPrograms } from '../both.ts';
import { endingWithoutClient } from '../client.ts';
import { faulty, STOPPED_FAULT } from '../faults.ts';
import { type Fence, fenceAround } from '../fence/fence.ts';
import type { AgentRequest, Listener, Runner } from '../runner.ts';
import { askCodex, checkCodexLogin, checkCodexSandbox } from './check.ts';
import { Gate } from './gate.ts';
import { type Bounds, threadSettings, turnSettings } from './invocation.ts';
import { AppServer, RefusedCall } from './server.ts';
import { replyIn, strictForm } from './strict-schema.ts';
import { Turn } from './turn.ts';

/** Time for an interrupted turn to tell its tokens. */
const INTERRUPT_MS = 2000;
/** A socket's whole path may have 103 bytes on macOS. */
const LONGEST_PARENT = 70;
const LOST: Fault = { kind: 'conversation_lost', message: 'Codex no longer has the conversation.' };
/** While a command runs, Codex's sandbox guards each of these that is missing by making it as an empty folder. */
const PLACEHOLDERS = ['.agents', '.aws', '.codex', '.git'];

/** Runs each message as one process of the user's own Codex. It reports no cost, so `reported` is always null. */
export function codexRunner(env: NodeJS.ProcessEnv, cwd: string): Runner {
  return {
    check: (plan) =>
      askCodex(env, cwd, async (server, client) => {
        const login = await checkCodexLogin(server);
        await checkCodexSandbox(server, plan.settings.permissions);
        return `${client}, ${login}`;
      }),
    async send(request, listener, signal) {
      const absent = PLACEHOLDERS.map((name) => join(request.root, name)).filter((folder) => !existsSync(folder));
      const gate = new Gate(
        await mkdtemp(join(Buffer.byteLength(tmpdir()) > LONGEST_PARENT ? '/tmp' : tmpdir(), 'neuralrelay-')),
      );
      try {
        await gate.open();
        const fence = await fenceAround(request, env);
        const server = new AppServer(
          { ...withPrograms(env, request), NEURALRELAY_STAGE: '1' },
          request.root,
          gate.flags,
        );
        return { reply: await converse({ server, gate, fence }, request, listener, signal), reported: null };
      } catch (error) {
        return endingWithoutClient(error);
      } finally {
        gate.close();
        await discard(gate.folder);
        // A command that was cut off leaves them behind. Most were never made, and one that is not empty stays.
        await Promise.allSettled(absent.map((folder) => rmdir(folder)));
      }
    },
  };
}

async function converse(
  { server, gate, fence }: { server: AppServer; gate: Gate; fence: Fence | undefined },
  request: AgentRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<Reply> {
  const form = strictForm(request);
  let threadId: string | undefined;
  const turn = new Turn(request, listener);
  gate.judge = (call) => turn.judge(call);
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
  server.onNotice = (method, params) => {
    transcribe(request.transcriptFile, method, params);
    turn.hear(method, params);
    if (turn.status) void server.close();
    else if (turn.fault) interrupt();
  };
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);

  let failure: Fault | undefined;
  try {
    await server.greet();
    const opened = await openThread(server, request, {
      fence,
      hidden: gate.folder,
      trust: await gate.trust(server, request.root),
    });
    if (opened === null) return faulty(LOST);
    threadId = opened.thread.id;
    turn.model = opened.model;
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
  const reply = replyIn(turn.answer ?? '', form);
  if (turn.status !== 'completed' || (turn.fault && reply.kind === 'prose')) return faulty(turn.fault ?? failure);
  if (reply.kind === 'submission') listener.onActivity({ type: 'submission_seen', submission: reply.submission });
  return reply;
}

type Opened = { thread: { id: string }; model: string };

/** Codex names its own conversations, so its name for ours is kept beside the transcript. Null if it is lost. */
async function openThread(server: AppServer, request: AgentRequest, bounds: Bounds): Promise<Opened | null> {
  const { conversation, transcriptFile } = request;
  const file = join(dirname(transcriptFile), `${conversation.id}.codex-thread`);
  const settings = threadSettings(request, await server.userConfig(), bounds);
  if (conversation.isNew) {
    const opened = await server.call<Opened>('thread/start', settings);
    writeFileSync(file, opened.thread.id);
    return opened;
  }
  if (!existsSync(file)) return null;
  const resuming = server.call<Opened>('thread/resume', { ...settings, threadId: readFileSync(file, 'utf8') });
  return orNull(resuming, (error) => error instanceof RefusedCall);
}

/** Deltas are pieces of text that come again whole, and what is said of the account is no part of a run. */
function transcribe(file: string, method: string, params: object): void {
  if (/delta$|^account\//i.test(method)) return;
  // The transcript is only for people to read. The journal reports a full disk.
  orUndefined(() => appendFileSync(file, `${JSON.stringify({ method, params })}\n`));
}
