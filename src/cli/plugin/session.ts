// What can be known about the Claude Code session that started this process.
import { execFileSync } from 'node:child_process';
import { existsSync, readlinkSync } from 'node:fs';
import { basename } from 'node:path';

/** False under `claude -p` and the SDK, where nobody is there to come back to a run. */
export function isAttended(env: NodeJS.ProcessEnv): boolean {
  const stated = env.CLAUDE_CODE_SESSION_ATTENDED;
  return stated === undefined ? !env.CLAUDE_CODE_ENTRYPOINT?.startsWith('sdk-') : stated !== '0';
}

/** The session's own program. Undefined where it is a script under Node, or an update has removed it. */
export function sessionProgram(env: NodeJS.ProcessEnv): string | undefined {
  if (!/^\d+$/.test(env.CLAUDE_PID ?? '')) return undefined;
  try {
    const program = programOf(Number(env.CLAUDE_PID));
    return existsSync(program) && !/^(node|nodejs|bun)(\.exe)?$/i.test(basename(program)) ? program : undefined;
  } catch {
    // `claude` on PATH is then the best guess, and the runner makes it.
    return undefined;
  }
}

function programOf(pid: number): string {
  const ask = (command: string, ...args: string[]): string =>
    execFileSync(command, args, { encoding: 'utf8', stdio: 'pipe', timeout: 10_000, windowsHide: true });
  if (process.platform === 'linux') return readlinkSync(`/proc/${pid}/exe`);
  if (process.platform === 'win32')
    return ask('powershell', '-NoProfile', '-Command', `(Get-Process -Id ${pid}).Path`).trim();
  return /^n(.+)$/m.exec(ask('/usr/sbin/lsof', '-a', '-p', String(pid), '-d', 'txt', '-Fn'))?.[1] ?? '';
}
