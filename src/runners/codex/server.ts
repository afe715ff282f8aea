// One `codex app-server` process, spoken to in JSON lines. `codex exec` would be simpler, but it tells tokens only at
// the end, names neither its model nor the class of a fault, and cannot ask before it runs a command.
import { resolve } from 'node:path';
import { createInterface } from 'node:readline';
import { PassThrough } from 'node:stream';
import { stripVTControlCharacters } from 'node:util';
import which from 'which';
import { type Supervised, supervise } from '../../processes/supervised.ts';
import { environmentAt } from '../../project/copy/environment.ts';
import { UserError } from '../../support/errors.ts';
import { packageVersion } from '../../support/package-files.ts';
import { oneLine } from '../../support/text.ts';
import type { Params, UserConfig } from './messages.ts';

/** Time for Codex to save the conversation, once its input is closed. */
const GRACE_MS = 3000;
const STDERR_KEPT = 400;

export function findCodex(env: NodeJS.ProcessEnv): string {
  const found = which.sync(env.NEURALRELAY_CODEX || 'codex', { nothrow: true, path: env.PATH });
  if (found) return resolve(found);
  throw new UserError(
    env.NEURALRELAY_CODEX
      ? `NEURALRELAY_CODEX is "${oneLine(env.NEURALRELAY_CODEX)}", which is not a program. Correct it or unset it.`
      : 'Codex was not found on PATH. Install it (npm install -g @openai/codex), or set NEURALRELAY_CODEX to its path.',
  );
}

/** Codex answered a call with an error. */
export class RefusedCall extends UserError {}

/** Takes each notification and each question. What it returns is the answer; a question with none is refused. */
export type Handler = (method: string, params: Params) => object | undefined;

interface Incoming {
  id?: number | string;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { message: string };
}

export class AppServer {
  handler: Handler = () => undefined;
  /** Settles, with a sentence on how, when the process and all that it started have ended. */
  readonly ended: Promise<string>;
  private readonly input = new PassThrough();
  private readonly child: Supervised;
  private readonly awaited = new Map<Incoming['id'], (answer: Incoming) => void>();
  private calls = 0;

  constructor(
    readonly command: string,
    env: NodeJS.ProcessEnv,
    private readonly cwd: string,
  ) {
    this.child = supervise({ command, args: ['app-server'], cwd, env: environmentAt(cwd, env), stdin: this.input });
    createInterface({ input: this.child.stdout }).on('line', (line) => this.receive(line));
    let stderr = '';
    this.child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
      stderr = stripVTControlCharacters(stderr + chunk).slice(-STDERR_KEPT);
    });
    this.ended = this.child.ended.then(({ code, signal, startError }) => {
      if (startError) return `Codex could not be started: ${startError.message}`;
      return `Codex ${signal ? `was killed by ${signal}` : `exited with code ${code}`}. ${oneLine(stderr)}`.trim();
    });
  }

  /** Must come first. Returns Codex's version. */
  async greet(): Promise<string | undefined> {
    const { userAgent } = await this.call<{ userAgent?: string }>('initialize', {
      clientInfo: { name: 'neuralrelay', version: packageVersion() },
      // For a turn to name its permission profile.
      capabilities: { experimentalApi: true },
    });
    this.write({ method: 'initialized' });
    return /\/(\d+\.\d+\.\d+)/.exec(userAgent ?? '')?.[1];
  }

  async userConfig(): Promise<UserConfig> {
    return (await this.call<{ config: UserConfig }>('config/read', { cwd: this.cwd })).config;
  }

  /** Rejects with a `RefusedCall`, or with a plain `UserError` if the process ends first. */
  async call<Result>(method: string, params: object): Promise<Result> {
    const id = ++this.calls;
    const answered = new Promise<Incoming>((settle) => this.awaited.set(id, settle));
    this.write({ id, method, params });
    const answer = await Promise.race([answered, this.ended]);
    if (typeof answer === 'string') throw new UserError(answer);
    if (answer.error) throw new RefusedCall(`Codex refused ${method}: ${oneLine(answer.error.message, 300)}`);
    return answer.result as Result;
  }

  async close(): Promise<void> {
    this.input.end();
    const timer = setTimeout(() => this.child.stop(0), GRACE_MS);
    await this.ended;
    clearTimeout(timer);
  }

  private write(message: object): void {
    if (this.input.writable) this.input.write(`${JSON.stringify(message)}\n`);
  }

  private receive(line: string): void {
    const message = parseMessage(line);
    const { id, method, params = {} } = message;
    if (method === undefined) return this.awaited.get(id)?.(message);
    const result = this.handler(method, params);
    if (id === undefined) return;
    this.write(result ? { id, result } : { id, error: { code: -32_601, message: 'Nobody attends this run.' } });
  }
}

/** A wrapper around the client may print lines of its own. */
function parseMessage(line: string): Incoming {
  try {
    return line.startsWith('{') ? (JSON.parse(line) as Incoming) : {};
  } catch {
    return {};
  }
}
