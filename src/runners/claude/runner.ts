import { platform } from '../../processes/platforms/current.ts';
import { UserError } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { ClientEnded, endingUnsent, onAbort } from '../client.ts';
import { fenceAround } from '../fence/fence.ts';
import type { AgentRequest, Ending, Listener, Runner } from '../runner.ts';
import { checkClaudeSandbox, findClaude } from './client.ts';
import { Control } from './control.ts';
import { replyOf, reportedUsage } from './ending.ts';
import { narrowedFiles, ownPrefix, PREFIX_VARIABLE, placePrefix, writePrefix } from './fencing.ts';
import { checkFitness, NO_HOOKS, type Profile } from './fitness.ts';
import { answerHook } from './guard.ts';
import { claudeArguments, claudeEnvironment, MCP_IS_MANAGED, NO_MCP, sandboxFor } from './invocation.ts';
import { removeHalfWritten } from './leftovers.ts';
import { claudeLogin, hasUnwantedKey, type Login, paidBy } from './login.ts';
import { StreamReader } from './stream.ts';
import { recallTranscript, startTranscript } from './transcript.ts';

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

/** Runs each message as one process of the user's own Claude Code. */
export function claudeRunner(env: NodeJS.ProcessEnv, cwd: string, conduct = AS_STAGE): Runner {
  let login: Login | undefined;
  const send: Runner['send'] = async (request, listener, signal) => {
    // A batch's workers check no client.
    if (hasUnwantedKey(env)) login ??= await claudeLogin(env, cwd);
    const ending = await converse(conduct, login?.env ?? env, request, listener, signal);
    const { reply } = ending;
    if (reply.kind !== 'fault' || reply.fault.kind !== 'crashed' || !MCP_IS_MANAGED.test(reply.fault.message))
      return ending;
    // The client insists on its company's MCP servers. They start, but a stage that names none may use none.
    const args: Conduct['args'] = (...given) =>
      conduct.args(...given).map((word) => (word === NO_MCP ? '--disallowedTools=mcp__*' : word));
    return converse({ ...conduct, args }, login?.env ?? env, request, listener, signal);
  };
  return {
    async check({ settings: { permissions } }) {
      if (permissions === 'sandbox') checkClaudeSandbox(env);
      login = await claudeLogin(env, cwd);
      checkFitness(login.profile, permissions);
      return paidBy(login);
    },
    send: (request, listener, signal) => send(request, listener, signal).catch(endingUnsent),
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
  const { root, policy, transcriptFile } = request;
  const command = findClaude(env);
  const fence = await conduct.fence(request, env);
  const prefix = platform.isPosix ? placePrefix(`${transcriptFile}.sh`, fence, env[PREFIX_VARIABLE]) : undefined;
  const args = conduct.args(request, prefix?.file);
  const launch = { command, args, cwd: root, env: conduct.env(request, env), lastOutputFile: transcriptFile };
  const transcribe = startTranscript(transcriptFile);
  const reader = new StreamReader(request, listener);
  let refusal: unknown;
  const refuse = (error: unknown): void => {
    if (!(error instanceof ClientEnded)) refusal ??= error;
    void control.close(0);
  };
  const control: Control = new Control(launch, {
    onHook: (call) => conduct.answer(call, request, listener),
    onEvent(event, line) {
      transcribe(line, event);
      reader.read(event);
      if (event.type === 'system' && event.subtype === 'init' && !control.hasCalledHook)
        refuse(new UserError(NO_HOOKS));
      if (event.type === 'result') void control.close(LINGER_MS);
      if (reader.hopeless) control.interrupt();
    },
  });
  const begin = async (profile: Profile): Promise<void> => {
    checkFitness(profile, policy.level);
    if (prefix) writePrefix(prefix.file, fence, ownPrefix(profile.settings, env));
    const filesystem = fence && narrowedFiles(profile.settings, fence, root);
    const sandbox = { ...sandboxFor(policy), filesystem };
    if (filesystem) await control.ask('apply_flag_settings', { settings: { sandbox } });
    // Without `client_composed`, a message that starts with "/" runs as a command, and "@path" inlines that file.
    control.send({ type: 'user', message: { role: 'user', content: request.message }, client_composed: true });
  };
  control.greet().then(begin).catch(refuse);

  const exit = await onAbort(signal, () => control.interrupt(), control.ended);
  if (prefix?.spare) await discard(prefix.spare);
  if (refusal && !signal.aborted) return endingUnsent(refusal);
  removeHalfWritten(reader.unfinished.values(), root);
  return { reply: replyOf(reader.seen, exit, signal.aborted, request.maxTurns), reported: reportedUsage(reader.seen) };
}
