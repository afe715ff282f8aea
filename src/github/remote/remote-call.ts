import { text } from 'node:stream/consumers';
import { type Launch, supervise } from '../../processes/supervised.ts';
import { UserError } from '../../support/errors.ts';
import { duration } from '../../support/text.ts';

/** Where `gh` and `git` are run, and what interrupts them. */
export interface Caller {
  cwd: string;
  signal?: AbortSignal;
}

const GRACE_MS = 2000;

/** Runs a program that talks to a server. Nobody may be there to answer a prompt or to notice a hang. */
export async function remoteCall(
  { cwd, signal: interrupt }: Caller,
  launch: Omit<Launch, 'cwd'>,
  timeoutMs: number,
): Promise<{ code: number | null; stdout: string; stderr: string }> {
  const timeout = AbortSignal.timeout(timeoutMs);
  const signal = AbortSignal.any(interrupt ? [interrupt, timeout] : [timeout]);
  const child = supervise({ ...launch, cwd });
  const stop = (): void => child.stop(GRACE_MS);
  if (signal.aborted) stop();
  signal.addEventListener('abort', stop);
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), child.ended]);
  signal.removeEventListener('abort', stop);

  const what = `\`${launch.command} ${launch.args[0]}\``;
  if (exit.startError) throw new UserError(`${what} could not be started: ${exit.startError.message}`);
  if (exit.code !== 0 && timeout.aborted) throw new UserError(`${what} gave no answer in ${duration(timeoutMs)}.`);
  if (exit.code !== 0 && signal.aborted) throw new UserError(`${what} was stopped.`);
  return { code: exit.code, stdout, stderr };
}
