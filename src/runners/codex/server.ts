// One `codex app-server` process, spoken to in JSON lines. `codex exec` would be simpler, but it tells tokens only at
// the end, and names neither its model nor the class of a fault.
import { PassThrough } from 'node:stream';
import { UserError } from '../../support/errors.ts';
import { packageVersion } from '../../support/package-files.ts';
import { oneLine } from '../../support/text.ts';
import { findClient, howItEnded, messageIn, type RunningClient, startClient } from '../client.ts';
import type { Params, UserConfig } from './messages.ts';

/** Time for Codex to save the conversation, once its input is closed. */
const GRACE_MS = 3000;
const STDERR_SHOWN = 400;

function findCodex(env: NodeJS.ProcessEnv): string {
  const install = 'npm install -g @openai/codex';
  return findClient(env, { name: 'Codex', variable: 'NEURALRELAY_CODEX', commands: ['codex'], install });
}

/** Codex answered a call with an error. */
export class RefusedCall extends UserError {}

interface Incoming {
  id?: number | string;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { message: string };
}

export class AppServer {
  readonly command: string;
  onNotice: (method: string, params: Params) => void = () => {};
  /** Settles, with a sentence on how, when the process and all that it started have ended. */
  readonly ended: Promise<string>;
  private readonly input = new PassThrough();
  private readonly child: RunningClient;
  private readonly awaited = new Map<Incoming['id'], (answer: Incoming) => void>();
  private calls = 0;

  constructor(
    env: NodeJS.ProcessEnv,
    private readonly cwd: string,
    flags: string[] = [],
  ) {
    this.command = findCodex(env);
    const launch = { command: this.command, args: ['app-server', ...flags], cwd, env, stdin: this.input };
    this.child = startClient(launch, (line) => this.receive(messageIn(line) ?? {}));
    this.ended = this.child.ended.then((exit) => {
      const said = exit.startError ? '' : `. ${oneLine(exit.stderr).slice(-STDERR_SHOWN)}`;
      return `Codex ${howItEnded(exit)}${said}`.trim();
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

  private receive(message: Incoming): void {
    const { id, method, params = {} } = message;
    if (method === undefined) return this.awaited.get(id)?.(message);
    this.onNotice(method, params);
    if (id !== undefined) this.write({ id, error: { code: -32_601, message: 'Nobody attends this run.' } });
  }
}
