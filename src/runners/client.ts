// Finding and starting a client that speaks in JSON lines, as Claude Code and Codex both do.
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import which from 'which';
import { type Exit, type Launch, type Supervised, supervise } from '../processes/supervised.ts';
import { environmentAt } from '../project/copy/environment.ts';
import { orUndefined, UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { undelivered } from './faults.ts';
import type { Ending } from './runner.ts';

const STDERR_KEPT = 4000;

class ClientMissing extends UserError {}

/** The program that `variable` names, or else the first of `commands` that there is. */
export function findClient(
  env: NodeJS.ProcessEnv,
  { name, variable, commands, install }: { name: string; variable: string; commands: string[]; install: string },
): string {
  const named = env[variable];
  const [found] = (named ? [named] : commands).flatMap(
    (one) => which.sync(one, { nothrow: true, path: env.PATH }) ?? [],
  );
  if (found) return resolve(found);
  if (named)
    throw new ClientMissing(`${variable} is "${oneLine(named)}", which is not a program. Correct it or unset it.`);
  throw new ClientMissing(`${name} was not found on PATH. Install it (${install}), or set ${variable} to its path.`);
}

/** The ending of a message whose client was not found. Any other error is thrown on. */
export function endingWithoutClient(error: unknown): Ending {
  if (error instanceof ClientMissing) return undelivered({ kind: 'client_missing', message: error.message });
  throw error;
}

export interface ClientExit extends Exit {
  /** Only the end of it. */
  stderr: string;
}

export type RunningClient = Pick<Supervised, 'stop'> & { ended: Promise<ClientExit> };

export function startClient(launch: Launch, onLine: (line: string) => void): RunningClient {
  const child = supervise({ ...launch, env: environmentAt(launch.cwd, launch.env) });
  createInterface({ input: child.stdout }).on('line', onLine);
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr = (stderr + chunk).slice(-STDERR_KEPT);
  });
  return { ...child, ended: child.ended.then((exit) => ({ ...exit, stderr })) };
}

/** Undefined for a line that is no message: a wrapper around the client may print lines of its own. */
export function messageIn(line: string): object | undefined {
  return line.startsWith('{') ? orUndefined(() => JSON.parse(line) as object) : undefined;
}

export function howItEnded({ code, signal, startError }: Exit): string {
  if (startError) return `could not be started: ${startError.message}`;
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}
