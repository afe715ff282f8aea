import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { ownIdentity } from './identity.ts';
import { newLaunchMark, withMark } from './marks.ts';
import { takeoverArguments } from './watchdog.ts';

// A shell, so that it costs little, and outlives an order to kill every Node process, which takes the watchdog too.
const SCRIPT = `
trap '' INT
# Its input ends when the engine does.
read -r _
# A watchdog that is alive ends this well within the time.
{ sleep 2; exec "$@"; } &
exec >>"$0"
# The pipe does not block, so cat fails whenever it has caught up with the writer, and succeeds only at the end.
until cat <&3; do sleep 0.02; done`;

/**
 * If this process dies, what it had not yet read from `output` is added to `file`. The watchdog waits for that, and
 * so does whoever takes the lock over. If the watchdog has died too, another is started.
 * Returns a function that calls the arrangement off.
 */
export function keepLastOutput(output: Readable, file: string): () => void {
  // Windows ends a launch at the same moment as its engine.
  if (process.platform === 'win32') return () => {};
  const keeper = spawn('/bin/sh', ['-c', SCRIPT, file, process.execPath, ...takeoverArguments(ownIdentity())], {
    cwd: '/',
    env: withMark({ PATH: process.env.PATH }, newLaunchMark(ownIdentity())),
    detached: true,
    stdio: ['pipe', 'ignore', 'ignore', output],
  });
  // Without it a crash costs at most one response again, which is no reason to fail a launch.
  keeper.on('error', () => {});
  // Node stops reading a stream that it has shared with a child.
  output.resume();
  return () => void keeper.kill('SIGKILL');
}
