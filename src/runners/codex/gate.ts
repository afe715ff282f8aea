// How each of Codex's calls is put to us. Its own approvals will not do: it asks nothing where one of the user's rules or
// hooks allows a command, and it takes a yes as leave to run that outside the sandbox.
import { once } from 'node:events';
import { mkdtemp } from 'node:fs/promises';
import { createServer } from 'node:net';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { createInterface } from 'node:readline';
import { platform } from '../../processes/platforms/current.ts';
import { discard } from '../../support/folders.ts';
import { programFile } from '../../support/package-files.ts';
import { messageIn } from '../client.ts';
import type { HookedCall } from './messages.ts';
import { type AppServer, RefusedCall } from './server.ts';

/** In seconds. Codex runs a call whose hook has timed out. */
const TIMEOUT = 365 * 24 * 3600;
/** A socket's whole path may have 103 bytes on macOS. */
const LONGEST_PARENT = 70;

export interface Gate {
  /** Only this user may open it. */
  folder: string;
  /** For Codex's command line. */
  flags: string[];
  /** The config by which one conversation trusts this hook, and no other that the user has not. */
  trust(server: AppServer): Promise<object>;
  close(): Promise<void>;
}

type ListedHook = { key: string; command?: string; currentHash: string };

/** `judge` gives the reason why a call may not run, if there is one. */
export async function openGate(judge: (call: HookedCall) => Promise<string | undefined>): Promise<Gate> {
  const folder = await mkdtemp(join(Buffer.byteLength(tmpdir()) > LONGEST_PARENT ? '/tmp' : tmpdir(), 'neuralrelay-'));
  const address = platform.socketAddress(folder, 'gate');
  const listening = createServer((socket) => {
    const answer = async (call: HookedCall): Promise<unknown> =>
      socket.end((await judge(call).catch(() => 'NeuralRelay could not judge this call.')) ?? 'yes');
    createInterface({ input: socket })
      .once('line', (line) => void answer(messageIn(line) as HookedCall))
      .on('error', () => socket.destroy());
  });
  await once(listening.listen(address), 'listening');
  const command = `${platform.quote([process.execPath, programFile('hook'), address])} || exit 2`;
  const hook = `{ type = "command", command = ${JSON.stringify(command)}, timeout = ${TIMEOUT} }`;
  const hooks = `hooks.PreToolUse=[{ matcher = "^(Bash|apply_patch|mcp__.*)$", hooks = [${hook}] }]`;
  return {
    folder,
    flags: ['--enable', 'hooks', '--config', hooks],
    async trust(server) {
      const listed = await server.call<{ data: { hooks: ListedHook[] }[] }>('hooks/list', {
        cwds: [server.launch.cwd],
      });
      const ours = listed.data.flatMap((one) => one.hooks).find((one) => one.command === command);
      if (ours) return { 'hooks.state': { [ours.key]: { trusted_hash: ours.currentHash, enabled: true } } };
      throw new RefusedCall('Codex did not load the hook that keeps a stage in bounds. Use another runner.');
    },
    async close() {
      listening.close();
      await discard(folder);
    },
  };
}
