// One `codex app-server` process, spoken to in JSON lines. `codex exec` would be simpler, but it tells tokens only at
// the end, and names neither its model nor the class of a fault.
import { UserError } from '../../support/errors.ts';
import { packageVersion } from '../../support/package-files.ts';
import { oneLine } from '../../support/text.ts';
import { Client, findClient } from '../client.ts';
import type { Params, UserConfig } from './messages.ts';

/** Codex would not do as it was asked. */
export class RefusedCall extends UserError {}

interface Incoming {
  id?: number | string;
  method?: string;
  params?: Params;
  result?: unknown;
  error?: { message: string };
}

export class AppServer extends Client<Incoming> {
  onNotice: (method: string, params: Params) => void = () => {};
  private calls = 0;

  constructor(env: NodeJS.ProcessEnv, cwd: string, flags: string[] = []) {
    const install = 'npm install -g @openai/codex';
    const command = findClient(env, { name: 'Codex', variable: 'NEURALRELAY_CODEX', commands: ['codex'], install });
    super({ command, args: ['app-server', ...flags], cwd, env });
  }

  /** Must come first. Returns Codex's version. */
  async greet(): Promise<string | undefined> {
    const { userAgent } = await this.call<{ userAgent?: string }>('initialize', {
      clientInfo: { name: 'neuralrelay', version: packageVersion() },
      // For a turn to name its permission profile.
      capabilities: { experimentalApi: true },
    });
    this.send({ method: 'initialized' });
    return /\/(\d+\.\d+\.\d+)/.exec(userAgent ?? '')?.[1];
  }

  async userConfig(): Promise<UserConfig> {
    return (await this.call<{ config: UserConfig }>('config/read', { cwd: this.launch.cwd })).config;
  }

  async call<Result>(method: string, params: object): Promise<Result> {
    const id = ++this.calls;
    const { error, result } = await this.request(id, { id, method, params });
    if (error) throw new RefusedCall(`Codex refused ${method}: ${oneLine(error.message, 300)}`);
    return result as Result;
  }

  protected receive(message: Incoming): void {
    const { id, method, params = {} } = message;
    if (method === undefined) return this.answered(id, message);
    this.onNotice(method, params);
    if (id !== undefined) this.send({ id, error: { code: -32_601, message: 'Nobody attends this run.' } });
  }
}
