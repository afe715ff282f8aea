// How each of Codex's calls is put to us. Its own approvals will not do: it asks nothing where one of the user's rules or
// hooks allows a command, and it takes a yes as leave to run that outside the sandbox.
import { once } from 'node:events';
import { createServer } from 'node:net';
import { basename, join } from 'node:path';
import { createInterface } from 'node:readline';
import { UserError } from '../../support/errors.ts';
import { programFile } from '../../support/package-files.ts';
import { messageIn } from '../client.ts';
import { singleQuoted } from '../fence/script.ts';
import type { HookedCall } from './messages.ts';
import type { AppServer } from './server.ts';

/** In seconds. Codex runs a call whose hook has timed out. */
const TIMEOUT = 365 * 24 * 3600;

export class Gate {
  /** Gives the reason why a call may not run, if there is one. */
  judge: (call: HookedCall) => Promise<string | undefined> = async () => 'The stage has not begun.';
  private readonly address: string;
  private readonly command: string;
  private readonly server = createServer((socket) => {
    const answer = async (line: string): Promise<void> => {
      const judging = this.judge(messageIn(line) as HookedCall);
      socket.end((await judging.catch(() => 'NeuralRelay could not judge this call.')) ?? 'yes');
    };
    createInterface({ input: socket })
      .once('line', (line) => void answer(line))
      .on('error', () => socket.destroy());
  });

  /** Only this user may open `folder`. */
  constructor(readonly folder: string) {
    const onWindows = process.platform === 'win32';
    this.address = join(onWindows ? `\\\\.\\pipe\\${basename(folder)}` : folder, 'gate');
    const words = [process.execPath, programFile('hook'), this.address];
    this.command = `${onWindows ? `"${words.join('" "')}"` : singleQuoted(...words)} || exit 2`;
  }

  async open(): Promise<void> {
    await once(this.server.listen(this.address), 'listening');
  }

  close(): void {
    this.server.close();
  }

  /** For Codex's command line. */
  get flags(): string[] {
    const hook = `{ type = "command", command = ${JSON.stringify(this.command)}, timeout = ${TIMEOUT} }`;
    const hooks = `hooks.PreToolUse=[{ matcher = "^(Bash|apply_patch|mcp__.*)$", hooks = [${hook}] }]`;
    return ['--enable', 'hooks', '--config', hooks];
  }

  /** The config by which one conversation trusts this hook, and no other that the user has not. */
  async trust(server: AppServer, cwd: string): Promise<object> {
    type Listed = { key: string; command?: string; currentHash: string; enabled: boolean };
    const { data } = await server.call<{ data: { hooks: Listed[] }[] }>('hooks/list', { cwds: [cwd] });
    const ours = data.flatMap(({ hooks }) => hooks).find(({ command }) => command === this.command);
    if (ours) return { 'hooks.state': { [ours.key]: { trusted_hash: ours.currentHash, enabled: true } } };
    throw new UserError(
      "Codex did not load the hook that keeps a stage in bounds, as where only an organization's hooks are allowed. Use another runner.",
    );
  }
}
