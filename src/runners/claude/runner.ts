import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { supervise } from '../../processes/supervised.ts';
import { environmentAt } from '../../project/copy/environment.ts';
import { errorMessage } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';
import { undelivered } from '../faults.ts';
import type { AgentRequest, Ending, Listener, Runner } from '../runner.ts';
import { checkClaudeLogin, checkClaudeSandbox, findClaude } from './client.ts';
import { replyOf, reportedUsage } from './ending.ts';
import { claudeArguments, claudeEnvironment } from './invocation.ts';
import { removeHalfWritten } from './leftovers.ts';
import { StreamReader } from './stream.ts';
import { recallTranscript, startTranscript } from './transcript.ts';

/** Time for an interrupted client to report its cost and save the conversation. */
const GRACE_MS = 2000;
/** Time for the user's own end-of-session hooks, after which a client that has given its result is ended. */
const LINGER_MS = 15_000;
const STDERR_KEPT = 4000;

/** Runs each message as one process of the user's own Claude Code. */
export function claudeRunner(env: NodeJS.ProcessEnv, cwd: string): Runner {
  return {
    async check(plan) {
      if (plan.settings.permissions === 'sandbox') checkClaudeSandbox(env, process.platform);
      return `${findClaude(env)}, logged in (${await checkClaudeLogin(env, cwd)})`;
    },
    async send(request, listener, signal) {
      let command: string;
      try {
        command = findClaude(env);
      } catch (error) {
        return undelivered({ kind: 'client_missing', message: errorMessage(error) });
      }
      return converse({ command, env }, request, listener, signal);
    },
    recall: recallTranscript,
  };
}

async function converse(
  client: { command: string; env: NodeJS.ProcessEnv },
  request: AgentRequest,
  listener: Listener,
  signal: AbortSignal,
): Promise<Ending> {
  // Without `client_composed`, a message that starts with "/" runs as a command, and "@path" inlines that file.
  const message = { type: 'user', message: { role: 'user', content: request.message }, client_composed: true };
  const transcribe = startTranscript(request.transcriptFile);
  const child = supervise({
    command: client.command,
    args: claudeArguments(request, [process.execPath, packageFile('dist', 'guard.js')]),
    cwd: request.root,
    env: claudeEnvironment(request, environmentAt(request.root, client.env)),
    stdin: `${JSON.stringify(message)}\n`,
    lastOutputFile: request.transcriptFile,
  });
  const stop = (): void => child.stop(GRACE_MS);
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);

  const reader = new StreamReader(request, listener);
  let linger: NodeJS.Timeout | undefined;
  createInterface({ input: child.stdout }).on('line', (line) => {
    const event = transcribe(line);
    if (event) reader.read(event);
    if (reader.hopeless) stop();
    if (reader.seen.result) linger ??= setTimeout(stop, LINGER_MS);
  });
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr = (stderr + chunk).slice(-STDERR_KEPT);
  });

  const exit = await child.ended;
  clearTimeout(linger);
  for (const path of reader.unfinishedEdits()) removeHalfWritten(join(request.root, path));
  signal.removeEventListener('abort', stop);
  return {
    reply: replyOf(reader.seen, { exit, stderr, stopped: signal.aborted, maxTurns: request.maxTurns }),
    reported: reportedUsage(reader.seen),
  };
}
