import { text } from 'node:stream/consumers';
import { type Launch, supervise } from '../../processes/supervised.ts';
import { withoutCallerVariables } from '../../project/git/command.ts';
import { UserError } from '../../support/errors.ts';
import { duration } from '../../support/text.ts';

/** Where `gh` and `git` are run, and what interrupts them. */
export interface Caller {
  cwd: string;
  signal?: AbortSignal;
}

export interface CallResult {
  code: number | null;
  stdout: string;
  stderr: string;
}

const GRACE_MS = 2000;
const GIT_TIMEOUT_MS = 10 * 60_000;

/** Runs a program that talks to a server. Nobody may be there to answer a prompt or to notice a hang. */
export async function remoteCall(launch: Launch, timeoutMs: number, interrupt?: AbortSignal): Promise<CallResult> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any(interrupt ? [interrupt, timeout] : [timeout]);
  const child = supervise(launch);
  const stop = (): void => child.stop(GRACE_MS);
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  const [stdout, stderr, { code, startError }] = await Promise.all([
    text(child.stdout),
    text(child.stderr),
    child.ended,
  ]);
  signal.removeEventListener('abort', stop);

  const what = `\`${launch.command} ${launch.args[0]}\``;
  if (startError) throw new UserError(`${what} could not be started: ${startError.message}`);
  if (code !== 0 && timeout.aborted) throw new UserError(`${what} gave no answer in ${duration(timeoutMs)}.`);
  if (code !== 0 && signal.aborted) throw new UserError(`${what} was stopped.`);
  return { code, stdout, stderr };
}

/** Null if it went through, and otherwise what git said. */
export async function remoteGit({ cwd, signal }: Caller, args: string[]): Promise<string | null> {
  const env = { ...withoutCallerVariables(process.env), GIT_TERMINAL_PROMPT: '0', LC_MESSAGES: 'C', LANGUAGE: 'en' };
  const { code, stdout, stderr } = await remoteCall({ command: 'git', args, cwd, env }, GIT_TIMEOUT_MS, signal);
  if (code === 0) return null;
  const said = `${stderr}\n${stdout}`.replace(/^(To .*|Done|hint:.*)$/gm, '');
  // A remote's address may have a token in it, and this text goes in the journal.
  return said.replace(/\/\/[^\s/@]+@/g, '//');
}
