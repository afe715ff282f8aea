import { discard } from '../../support/folders.ts';
import { endingWithoutClient, startClient } from '../client.ts';
import { undelivered } from '../faults.ts';
import { fenceAround } from '../fence/fence.ts';
import type { AgentRequest, Ending, Listener, Runner } from '../runner.ts';
import { checkClaudeSandbox, findClaude } from './client.ts';
import { Control } from './control.ts';
import { replyOf, reportedUsage } from './ending.ts';
import { narrowedFiles, ownPrefix, placePrefix, writePrefix } from './fencing.ts';
import { MCP_IS_MANAGED } from './fitness.ts';
import { answerHook, denied } from './guard.ts';
import { claudeArguments, claudeEnvironment, NO_MCP, SANDBOX } from './invocation.ts';
import { removeHalfWritten } from './leftovers.ts';
import { claudeLogin, hasUnwantedKey, paidBy } from './login.ts';
import { StreamReader } from './stream.ts';
import { recallTranscript, startTranscript } from './transcript.ts';

/** Time for an interrupted client to report its cost and save the conversation. */
const GRACE_MS = 2000;
/** Time for the user's own end-of-session hooks, after which a client that has given its result is ended. */
const LINGER_MS = 15_000;

/** How a client is started and kept in bounds. */
export interface Conduct {
  args: typeof claudeArguments;
  env: typeof claudeEnvironment;
  fence: typeof fenceAround;
  answer: typeof answerHook;
}

const AS_STAGE: Conduct = { args: claudeArguments, env: claudeEnvironment, fence: fenceAround, answer: answerHook };

/** For a client that insists on its company's MCP servers. They start, but a stage that names none may use none. */
const BESIDE_MANAGED_MCP: Conduct = {
  ...AS_STAGE,
  args: (request, prefix) =>
    claudeArguments(request, prefix).flatMap((word) => (word === NO_MCP ? '--disallowedTools=mcp__*' : word)),
  // Managed settings can switch that rule off.
  async answer(call, scope, listener) {
    if (!call.tool_name.startsWith('mcp__')) return answerHook(call, scope, listener);
    return { hookSpecificOutput: { hookEventName: call.hook_event_name, ...denied('This stage has no MCP tools.') } };
  },
};

/** Runs each message as one process of the user's own Claude Code. */
export function claudeRunner(env: NodeJS.ProcessEnv, cwd: string, conduct = AS_STAGE): Runner {
  let login: Awaited<ReturnType<typeof claudeLogin>> | undefined;
  const send: Runner['send'] = async (request, listener, signal) => {
    // A batch's workers check no client.
    if (hasUnwantedKey(env)) login ??= await claudeLogin(env, cwd);
    const ending = await converse(conduct, login?.env ?? env, request, listener, signal);
    const { reply } = ending;
    if (reply.kind !== 'fault' || reply.fault.kind !== 'crashed' || !MCP_IS_MANAGED.test(reply.fault.message))
      return ending;
    return converse(BESIDE_MANAGED_MCP, login?.env ?? env, request, listener, signal);
  };
  return {
    async check(plan) {
      if (plan.settings.permissions === 'sandbox') checkClaudeSandbox(env, process.platform);
      login = await claudeLogin(env, cwd);
      return paidBy(login);
    },
    send: (request, listener, signal) => send(request, listener, signal).catch(endingWithoutClient),
    recall: recallTranscript,
  };
}

async function converse(
  conduct: Conduct,
  env: NodeJS.ProcessEnv,
  request: AgentRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<Ending> {
  const command = findClaude(env);
  const fence = await conduct.fence(request, env);
  const prefix = process.platform === 'win32' ? undefined : placePrefix(`${request.transcriptFile}.sh`, fence, env);
  const control = new Control(request, listener, conduct.answer);
  void control.begin(env, (settings) => {
    if (prefix) writePrefix(prefix.file, fence, ownPrefix(settings, env));
    const filesystem = fence && narrowedFiles(settings, fence, request.root);
    return filesystem && { sandbox: { ...(request.policy.level === 'sandbox' && SANDBOX), filesystem } };
  });
  const launch = {
    command,
    args: conduct.args(request, prefix?.file),
    cwd: request.root,
    env: conduct.env(request, env),
    stdin: control.input,
    lastOutputFile: request.transcriptFile,
  };
  const transcribe = startTranscript(request.transcriptFile);
  const reader = new StreamReader(request, listener);
  let linger: NodeJS.Timeout | undefined;
  const client = startClient(launch, (line) => {
    const event = transcribe(line);
    if (event) for (const hearer of [reader, control]) hearer.read(event);
    if (control.refusal) client.stop(0);
    if (reader.hopeless) stop();
    if (reader.seen.result) linger ??= setTimeout(stop, LINGER_MS);
  });
  const stop = (): void => client.stop(GRACE_MS);
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);

  const exit = await client.ended;
  clearTimeout(linger);
  signal.removeEventListener('abort', stop);
  if (prefix?.spare) await discard(prefix.spare);
  if (control.refusal) return undelivered({ kind: 'request_rejected', message: control.refusal, isFinal: true });
  removeHalfWritten(reader.unfinished.values(), request.root);
  return { reply: replyOf(reader.seen, exit, signal.aborted, request.maxTurns), reported: reportedUsage(reader.seen) };
}
