// Finding and starting a client that speaks in JSON lines, as Claude Code and Codex both do.
import { addAbortListener } from 'node:events';
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import which from 'which';
import { type Exit, type Launch, type Supervised, supervise } from '../processes/supervised.ts';
import { environmentAt } from '../project/copy/environment.ts';
import { orUndefined, UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { undelivered } from './faults.ts';
import type { Ending } from './runner.ts';

/** How long a client may take over questions that cost nothing. */
export const QUESTIONS_MS = 60_000;
/** Time for a client to report its cost and save the conversation. */
const GRACE_MS = 3000;
const STDERR_KEPT = 4000;

class ClientMissing extends UserError {}
export class ClientEnded extends UserError {}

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

/** The ending of a message that the set-up kept from being sent. A bug of ours is thrown on. */
export function endingUnsent(error: unknown): Ending {
  if (!(error instanceof UserError)) throw error;
  const { message } = error;
  if (error instanceof ClientMissing) return undelivered({ kind: 'client_missing', message });
  return undelivered({ kind: 'request_rejected', message, isFinal: true });
}

/** Calls `stop` if the signal is aborted before `work` is done, or was already. */
export function onAbort<Result>(signal: AbortSignal, stop: () => void, work: Promise<Result>): Promise<Result> {
  const listener = addAbortListener(signal, stop);
  return work.finally(() => listener[Symbol.dispose]());
}

export function isOlder(version: string, than: string): boolean {
  return version.localeCompare(than, 'en', { numeric: true }) < 0;
}

export interface ClientExit extends Exit {
  /** Only the end of it. */
  stderr: string;
}

/** `Answer` is what it gives to a call. A subclass reads each line, and passes those on to `answered`. */
export abstract class Client<Answer> {
  /** Settles when the process and all that it started have ended. */
  readonly ended: Promise<ClientExit>;
  private readonly stdin = new PassThrough();
  private readonly child: Supervised;
  private readonly awaited = new Map<unknown, (answer: Answer) => void>();

  constructor(readonly launch: Launch) {
    this.child = supervise({ ...launch, stdin: this.stdin, env: environmentAt(launch.cwd, launch.env) });
    createInterface({ input: this.child.stdout }).on('line', (line) => this.receive(messageIn(line) ?? {}, line));
    let stderr = '';
    this.child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      stderr = (stderr + chunk).slice(-STDERR_KEPT);
    });
    this.ended = this.child.ended.then((exit) => ({ ...exit, stderr }));
  }

  send(message: object): void {
    if (this.stdin.writable) this.stdin.write(`${JSON.stringify(message)}\n`);
  }

  /** With its input ended, a client saves its work and exits. A signal would not do: on Windows each is a kill. */
  close(graceMs = GRACE_MS): Promise<ClientExit> {
    this.stdin.end();
    this.child.stop(graceMs, () => {});
    return this.ended;
  }

  /** Gives the client up if these, which cost nothing, take too long, and closes it after them. */
  async onlyAsk<Found>(questions: () => Promise<Found>): Promise<Found> {
    const timer = setTimeout(() => void this.close(), QUESTIONS_MS);
    try {
      return await questions();
    } finally {
      clearTimeout(timer);
      await this.close();
    }
  }

  /** Rejects with `ClientEnded` if the process ends first. */
  protected async request(id: unknown, message: object): Promise<Answer> {
    this.send(message);
    const answered = new Promise<Answer>((settle) => this.awaited.set(id, settle));
    return Promise.race([answered, this.ended.then((exit) => Promise.reject(this.endedEarly(exit)))]);
  }

  protected answered(id: unknown, answer: Answer): void {
    this.awaited.get(id)?.(answer);
  }

  endedEarly(exit: ClientExit): ClientEnded {
    return new ClientEnded(`${this.launch.command} ${howItEnded(exit)}. ${oneLine(exit.stderr).slice(-400)}`.trim());
  }

  protected abstract receive(message: object, line: string): void;
}

/** Undefined for a line that is no message: a wrapper around the client may print lines of its own. */
export function messageIn(line: string): object | undefined {
  return line.startsWith('{') ? orUndefined(() => JSON.parse(line) as object) : undefined;
}

export function howItEnded({ code, signal, startError }: Exit): string {
  if (startError) return `could not be started: ${startError.message}`;
  return signal ? `was killed by ${signal}` : `exited with code ${code}`;
}
