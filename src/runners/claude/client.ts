// Finding the user's Claude Code, and asking it questions that cost nothing.
import { text } from 'node:stream/consumers';
import which from 'which';
import { platform } from '../../processes/platforms/current.ts';
import { supervise } from '../../processes/supervised.ts';
import { UserError } from '../../support/errors.ts';
import { findClient, QUESTIONS_MS } from '../client.ts';
import { withoutSession } from './invocation.ts';

export function findClaude(env: NodeJS.ProcessEnv): string {
  const commands = [env.CLAUDE_CODE_EXECPATH || 'claude', 'claude'];
  const install = 'https://code.claude.com/docs/en/setup';
  return findClient(env, { name: 'Claude Code', variable: 'NEURALRELAY_CLAUDE', commands, install });
}

type Printed = { ok: boolean; stdout: string; stderr: string };

export async function askClaude(args: string[], env: NodeJS.ProcessEnv, cwd: string): Promise<Printed> {
  const command = findClaude(env);
  const child = supervise({ command, args, cwd, env: withoutSession(env) });
  const timer = setTimeout(() => child.stop(0), QUESTIONS_MS);
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), child.ended]);
  clearTimeout(timer);
  if (exit.startError) throw new UserError(`${command} could not be started: ${exit.startError.message}`);
  return { ok: exit.code === 0, stdout, stderr };
}

export function checkClaudeSandbox(env: NodeJS.ProcessEnv): string {
  const instead = 'or choose `permissions: checks`';
  const missing = platform.sandboxNeeds?.filter((program) => !which.sync(program, { nothrow: true, path: env.PATH }));
  if (!missing) throw new UserError(`Claude Code has no sandbox on this system. Use WSL 2, ${instead}.`);
  if (missing.length === 0) return 'the programs that it needs are installed';
  throw new UserError(
    `Claude Code's sandbox needs ${missing.join(' and ')} on PATH. Install bubblewrap and socat, ${instead}.`,
  );
}
