import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { text } from 'node:stream/consumers';
import { EXIT_STOPPED } from '../src/cli/exit-codes.ts';
import { packageFile } from '../src/support/package-files.ts';

interface Call {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  stdin?: string;
  /** Whether its standard output is returned, and kept out of the log. */
  capture?: boolean;
}

export async function neuralrelay(args: string[], call: Call): Promise<{ code: number; stdout: string }> {
  const { cwd, env, stdin, capture } = call;
  const child = spawn(process.execPath, [packageFile('dist', 'cli.js'), ...args], {
    cwd,
    env,
    stdio: ['pipe', capture ? 'pipe' : process.stdout, process.stdout],
  });
  child.stdin?.on('error', () => {}).end(stdin);
  // The runner cancels a job by signalling only the step's own process.
  const stop = (): boolean => child.kill('SIGTERM');
  process.on('SIGINT', stop).on('SIGTERM', stop);
  const [stdout] = await Promise.all([child.stdout ? text(child.stdout) : '', once(child, 'close')]);
  process.off('SIGINT', stop).off('SIGTERM', stop);
  return { code: child.exitCode ?? EXIT_STOPPED, stdout };
}
