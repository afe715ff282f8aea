// Runs one of our commands for a project, as its user would in a shell there.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { delimiter, join, sep } from 'node:path';
import { text } from 'node:stream/consumers';
import { withoutSession } from '../../runners/claude/invocation.ts';
import { RELAY_VARIABLE } from '../../runners/session/channel.ts';
import { packageFile } from '../../support/package-files.ts';

export interface Printed {
  ok: boolean;
  stdout: string;
  stderr: string;
}

export async function runOwnCommand(root: string, args: string[], input = ''): Promise<Printed> {
  const env = environmentFor(root, process.env, process.cwd());
  // Detached, so that Ctrl-C at the dashboard cuts no undo short, and git has no terminal to wait on.
  const child = spawn(process.execPath, [packageFile('dist', 'cli.js'), ...args], {
    cwd: root,
    env,
    detached: true,
    windowsHide: true,
  });
  child.stdin.on('error', () => {}).end(input);
  const [stdout, stderr] = await Promise.all([text(child.stdout), text(child.stderr), once(child, 'close')]);
  return { ok: child.exitCode === 0, stdout, stderr };
}

/** The dashboard's own, less its ties to a Claude Code session, and to the tools of a project that is not this one. */
export function environmentFor(root: string, env: NodeJS.ProcessEnv, startedIn: string): NodeJS.ProcessEnv {
  const own = { ...withoutSession(env) };
  for (const tie of ['NEURALRELAY_HOST', 'CLAUDE_PLUGIN_ROOT', RELAY_VARIABLE]) delete own[tie];
  const isInside = (path: string): boolean => join(path, sep).startsWith(join(root, sep));
  if (isInside(startedIn)) return own;
  const venv = own.VIRTUAL_ENV && !isInside(own.VIRTUAL_ENV) ? own.VIRTUAL_ENV : undefined;
  const isForeign = (folder: string): boolean =>
    (venv !== undefined && folder.startsWith(join(venv, sep))) ||
    (/node_modules.\.bin$/.test(folder) && !isInside(folder));
  const folders = own.PATH?.split(delimiter).filter((folder) => !isForeign(folder));
  return { ...own, ...(folders && { PATH: folders.join(delimiter) }), ...(venv && { VIRTUAL_ENV: undefined }) };
}
