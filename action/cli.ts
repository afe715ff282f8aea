import { spawn } from 'node:child_process';
import { once } from 'node:events';
import type { Readable } from 'node:stream';
import { text } from 'node:stream/consumers';
import { EXIT_STOPPED } from '../src/cli/exit-codes.ts';
import { type Secrets, secretsOf } from '../src/project/secrets/detector.ts';
import { packageFile } from '../src/support/package-files.ts';

/** `verify`'s own, which would be mere text in the log while commands are stopped. */
const ANNOTATION = /^::(error|warning) file=.*\n/gm;

interface Call {
  cwd: string;
  env?: NodeJS.ProcessEnv;
  stdin?: string;
  /** Whether its standard output is returned, and kept out of the log. */
  capture?: boolean;
}

export async function neuralrelay(args: string[], call: Call): Promise<{ code: number; stdout: string }> {
  const { cwd, env, stdin, capture } = call;
  const secrets = await secretsOf(cwd);
  const child = spawn(process.execPath, [packageFile('dist', 'cli.js'), ...args], { cwd, env });
  child.stdin.on('error', () => {}).end(stdin);
  // The runner cancels a job by signalling only the step's own process.
  const stop = (): boolean => child.kill('SIGTERM');
  process.on('SIGINT', stop).on('SIGTERM', stop);
  const [stdout] = await Promise.all([
    capture ? text(child.stdout) : log(child.stdout, secrets),
    log(child.stderr, secrets),
    once(child, 'close'),
  ]);
  process.off('SIGINT', stop).off('SIGTERM', stop);
  return { code: child.exitCode ?? EXIT_STOPPED, stdout: stdout ?? '' };
}

/** GitHub masks only the secrets that it gave the job, and only whole. A line waits for its end, so that none is split. */
async function log(output: Readable, { mask }: Secrets): Promise<undefined> {
  let waiting = '';
  for await (const chunk of output.setEncoding('utf8')) {
    waiting += String(chunk);
    const end = waiting.lastIndexOf('\n') + 1;
    process.stdout.write(mask(waiting.slice(0, end).replace(ANNOTATION, '')));
    waiting = waiting.slice(end);
  }
  process.stdout.write(mask(waiting));
}
