import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { createInterface } from 'node:readline';
import type { Readable } from 'node:stream';
import { fileURLToPath } from 'node:url';
import { onTestFinished, vi } from 'vitest';
import { isAlive, killProcess } from '../../../src/processes/identity.ts';
import { engineMark, watchdogMark } from '../../../src/processes/marks.ts';
import { platform } from '../../../src/processes/platforms/current.ts';
import type { ProcessIdentity } from '../../../src/protocol/process.ts';
import type { Order } from './engine.ts';

export const ENGINE_ARGS = ['--import', 'tsx', fileURLToPath(new URL('engine.ts', import.meta.url))];

/** Prints its pid once it is in place, and stays. */
export const SERVER = `sh -c 'echo $$; exec sleep 600'`;

/** The identity of a process that a test started. It is killed with the test, should it live that long. */
export function identify(pid: number | string | undefined): ProcessIdentity {
  const started = platform.startOf(Number(pid));
  if (started === undefined) throw new Error(`Process ${pid} is not running.`);
  const identity = { pid: Number(pid), started, host: 'test' };
  onTestFinished(() => killProcess(identity));
  return identity;
}

export function lineReader(input: Readable): () => Promise<string> {
  const lines = createInterface({ input })[Symbol.asyncIterator]();
  return async () => (await lines.next()).value;
}

export function eventually<T>(check: () => T | Promise<T>): Promise<T> {
  return vi.waitFor(check, { timeout: 60_000, interval: 20 });
}

export function untilGone(...processes: ProcessIdentity[]): Promise<void> {
  return eventually(() => {
    if (processes.some(isAlive)) throw new Error('Still running.');
  });
}

/** An unsupervised process in a session of its own. */
export function bystander(): ProcessIdentity {
  return identify(
    spawn(process.execPath, ['-e', 'setTimeout(() => {}, 600_000)'], { detached: true, stdio: 'ignore' }).pid,
  );
}

export function startEngine() {
  const child = spawn(process.execPath, ENGINE_ARGS, { detached: true, stdio: ['pipe', 'pipe', 'inherit'] });
  const identity = identify(child.pid);
  const exited = once(child, 'exit');
  return {
    identity,
    exited,
    nextLine: lineReader(child.stdout),
    order: (order: Order) => child.stdin.write(`${JSON.stringify(order)}\n`),
    endInput: () => child.stdin.end(),
    kill: async () => {
      child.kill('SIGKILL');
      await exited;
    },
    watchdog: () =>
      eventually(async () => {
        const mark = watchdogMark(engineMark(identity));
        return identify((await platform.list()).find((row) => row.marks.includes(mark))?.pid);
      }),
  };
}
