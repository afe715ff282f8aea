// Finding the user's Claude Code, and asking it questions that cost nothing.
import { text } from 'node:stream/consumers';
import which from 'which';
import { supervise } from '../../processes/supervised.ts';
import { UserError } from '../../support/errors.ts';
import { findClient, messageIn } from '../client.ts';
import { withoutSession } from './invocation.ts';

const QUESTION_TIMEOUT_MS = 60_000;

export function findClaude(env: NodeJS.ProcessEnv): string {
  const commands = [env.CLAUDE_CODE_EXECPATH || 'claude', 'claude'];
  const install = 'https://code.claude.com/docs/en/setup';
  return findClient(env, { name: 'Claude Code', variable: 'NEURALRELAY_CLAUDE', commands, install });
}

interface Answer {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export async function askClaude(args: string[], env: NodeJS.ProcessEnv, cwd: string): Promise<Answer> {
  const command = findClaude(env);
  const child = supervise({ command, args, cwd, env: withoutSession(env) });
  const timer = setTimeout(() => child.stop(0), QUESTION_TIMEOUT_MS);
  const [stdout, stderr, exit] = await Promise.all([text(child.stdout), text(child.stderr), child.ended]);
  clearTimeout(timer);
  if (exit.startError) throw new UserError(`${command} could not be started: ${exit.startError.message}`);
  return { ok: exit.code === 0, stdout, stderr };
}

/** Returns how the client is logged in. It alone ever sees the credentials. */
export async function checkClaudeLogin(env: NodeJS.ProcessEnv, cwd: string): Promise<string> {
  const status = await loginStatus(env, cwd);
  // A client too old to say is given the benefit of the doubt: a bad login still fails the first request at once.
  if (status.loggedIn !== false) return status.authMethod ?? 'unknown';
  const nested =
    env.CLAUDECODE || env.CLAUDE_PLUGIN_ROOT
      ? ' If this session uses CLAUDE_CODE_OAUTH_TOKEN, Claude Code keeps that from the programs it starts: log in, use --runner session, or start the run from a shell.'
      : '';
  throw new UserError(`Claude Code is not logged in. Run \`claude auth login\`, or set ANTHROPIC_API_KEY.${nested}`);
}

/** False too where the client cannot be asked, which the runner's own check reports. */
export async function lacksLogin(env: NodeJS.ProcessEnv, cwd: string): Promise<boolean> {
  return (await loginStatus(env, cwd).catch(() => undefined))?.loggedIn === false;
}

async function loginStatus(env: NodeJS.ProcessEnv, cwd: string): Promise<{ loggedIn?: boolean; authMethod?: string }> {
  const { stdout } = await askClaude(['auth', 'status'], env, cwd);
  return messageIn(stdout.trim()) ?? {};
}

export function checkClaudeSandbox(env: NodeJS.ProcessEnv, platform: NodeJS.Platform): void {
  if (platform === 'darwin') return;
  const instead = 'or choose `permissions: checks`';
  if (platform !== 'linux') throw new UserError(`Claude Code has no sandbox on this system. Use WSL 2, ${instead}.`);
  const missing = ['bwrap', 'socat'].filter((program) => !which.sync(program, { nothrow: true, path: env.PATH }));
  if (missing.length > 0) {
    throw new UserError(
      `Claude Code's sandbox needs ${missing.join(' and ')} on PATH. Install bubblewrap and socat, ${instead}.`,
    );
  }
}
