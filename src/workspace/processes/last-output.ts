import { spawn } from 'node:child_process';
import type { Readable } from 'node:stream';
import { ownIdentity } from './identity.ts';
import { newLaunchMark, withMark } from './marks.ts';

// Its input ends when the engine does. The pipe that it then empties does not block, so `cat` fails whenever it has
// caught up with the writer, and succeeds only at the end.
const SCRIPT = `trap '' INT; read -r _; exec >>"$0"; until cat <&3; do sleep 0.02; done`;

/**
 * If this process dies, what it had not yet read from `output` is added to `file`. The watchdog waits for that, and
 * so does whoever takes the lock over. Returns a function that calls the arrangement off.
 */
export function keepLastOutput(output: Readable, file: string): () => void {
  // Windows ends a launch at the same moment as its engine.
  if (process.platform === 'win32') return () => {};
  const keeper = spawn('/bin/sh', ['-c', SCRIPT, file], {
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
