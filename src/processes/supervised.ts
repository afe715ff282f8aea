import { type ChildProcess, spawn } from 'node:child_process';
import { existsSync } from 'node:fs';
import type { Readable } from 'node:stream';
import { errorMessage } from '../support/errors.ts';
import { ownIdentity } from './identity.ts';
import { newLaunchMark, withMark } from './marks.ts';
import { Output } from './output.ts';
import { platform } from './platforms/current.ts';
import type { ProgramCall } from './platforms/platform.ts';
import { Tracker } from './tracker.ts';
import { ensureWatchdog, keepLastOutput, tellWatchdog } from './watchdog.ts';

/** No agent or check inherits the team server's credentials, or the address of the plugin session's relay. */
export const WITHHELD = { NEURALRELAY_TOKEN: undefined, NEURALRELAY_DATABASE: undefined, NEURALRELAY_RELAY: undefined };

export interface Launch extends ProgramCall {
  /** Text is written and then closed; a stream is piped. Without either the process has no input. */
  stdin?: string | Readable;
  /** If the engine dies, the standard output that it had not read is added to this file. */
  lastOutputFile?: string;
}

export interface Exit {
  code: number | null;
  signal: NodeJS.Signals | null;
  startError?: Error;
}

export interface Supervised {
  /** Read or `resume` both streams: as with any pipe, a process blocks on one that is full. */
  stdout: Readable;
  stderr: Readable;
  /**
   * Never rejects. Settles once the process has ended, everything it started is gone, and the streams' readers have
   * had all of its output.
   */
  ended: Promise<Exit>;
  /**
   * Asks the process itself to stop, and after `graceMs` kills it and all that it started. Without `ask` it is sent
   * SIGINT, which on Windows kills it.
   */
  stop(graceMs: number, ask?: () => void): void;
}

/** Starts a process whose descendants do not outlive it, and which does not outlive this one. */
export function supervise(launch: Launch): Supervised {
  try {
    return start(launch);
  } catch (error) {
    return neverStarted(launch, Promise.resolve(error));
  }
}

function start(launch: Launch): Supervised {
  const mark = newLaunchMark(ownIdentity());
  const { command, args, env, detached, windowsVerbatimArguments } = platform.spawnPlan(launch);
  ensureWatchdog();
  const from = platform.now();
  const child = spawn(command, args, {
    detached,
    windowsVerbatimArguments,
    cwd: launch.cwd,
    env: withMark({ ...env, ...WITHHELD }, mark),
    stdio: [launch.stdin === undefined ? 'ignore' : 'pipe', 'pipe', 'pipe'],
    windowsHide: true,
  });
  const failure = new Promise<Error>((resolve) => child.on('error', resolve));
  const { pid } = child;
  if (pid === undefined) return neverStarted(launch, failure);

  // A process is free to exit without reading its input.
  const input = child.stdin?.on('error', () => {});
  if (input && typeof launch.stdin === 'object') launch.stdin.pipe(input);
  else input?.end(launch.stdin);
  const tracker = new Tracker(platform, mark, from);
  // Until Node reports the exit, the system cannot give this pid to another process.
  const supervised = watchOver(child, tracker, () => tracker.add({ pid, from, until: platform.now() }));
  if (launch.lastOutputFile && child.stdout)
    void supervised.ended.then(keepLastOutput(child.stdout, launch.lastOutputFile));
  return supervised;
}

function watchOver(child: ChildProcess, tracker: Tracker, sightChild: () => void): Supervised {
  const stdout = new Output(child.stdout);
  const stderr = new Output(child.stderr);
  const timers: NodeJS.Timeout[] = [];
  let running = true;

  // One step at a time. A step that fails, as when the system has no room for `ps`, is made up for by the next.
  let steps = Promise.resolve();
  const queue = (step: () => Promise<unknown>): Promise<void> => {
    steps = steps
      .then(step)
      .then(() => tellWatchdog(tracker.family))
      .catch(() => {});
    return steps;
  };

  sightChild();
  tellWatchdog(tracker.family);
  // A descendant that drops its mark can be recognised only while its ancestors live.
  timers.push(setInterval(() => void queue(() => tracker.look()), platform.listEveryMs));

  const ended = new Promise<Exit>((resolve) => {
    child.once('exit', (code, signal) => {
      running = false;
      sightChild();
      timers.forEach(clearTimeout);
      child.stdin?.destroy();
      resolve({ code, signal });
    });
  }).then(async (exit) => {
    await queue(() => tracker.killAll());
    await Promise.all([stdout.finish(), stderr.finish()]);
    return exit;
  });

  function stop(graceMs: number, ask = interrupt): void {
    if (!running) return;
    // A last look at the whole family, before the process's exit breaks it up.
    void queue(() => tracker.look()).then(ask);
    timers.push(setTimeout(() => void kill(), graceMs));
  }

  function interrupt(): void {
    // Many programs take a second SIGINT as an order to quit without saving.
    if (!child.killed) child.kill('SIGINT');
  }

  async function kill(): Promise<void> {
    await queue(() => tracker.killAll());
    // Even if processes could not be listed.
    child.kill('SIGKILL');
  }

  return { stdout: stdout.stream, stderr: stderr.stream, ended, stop };
}

function neverStarted({ cwd }: Launch, failure: Promise<unknown>): Supervised {
  const stdout = new Output(null);
  const stderr = new Output(null);
  const ended = failure.then(async (cause): Promise<Exit> => {
    await Promise.all([stdout.finish(), stderr.finish()]);
    const error = cause instanceof Error ? cause : new Error(errorMessage(cause));
    // Node reports a missing folder as a missing program.
    const startError = existsSync(cwd) ? error : new Error(`The folder ${cwd} does not exist.`, { cause });
    return { code: null, signal: null, startError };
  });
  return { stdout: stdout.stream, stderr: stderr.stream, ended, stop: () => {} };
}
