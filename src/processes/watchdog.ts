import { type ChildProcess, spawn, spawnSync } from 'node:child_process';
import type { Socket } from 'node:net';
import { parse } from 'node:path';
import type { Readable } from 'node:stream';
import type { ProcessIdentity } from '../protocol/process.ts';
import { programFile } from '../support/package-files.ts';
import type { Family } from './family.ts';
import { ownIdentity } from './identity.ts';
import { engineMark, MARKS_VARIABLE, newLaunchMark, watchdogMark, withMark } from './marks.ts';
import { platform } from './platforms/current.ts';

let watchdog: ChildProcess | undefined;

// It must neither keep a project's folder in use nor load what the user preloads into Node.
function placeAndEnvironment(): { cwd: string; env: NodeJS.ProcessEnv } {
  return { cwd: parse(process.execPath).root, env: { ...process.env, NODE_OPTIONS: '', NODE_V8_COVERAGE: '' } };
}

/**
 * Call before starting a process. There is no need to wait for the watchdog to load: from this moment the end of
 * the engine closes its pipe, and it finds the engine's processes by their marks.
 */
export function ensureWatchdog(): void {
  if (watchdog) return;
  const engine = engineMark(ownIdentity());
  const mark = watchdogMark(engine);
  const { cwd, env } = placeAndEnvironment();
  // The mark is an argument too, for Windows, which shows no environments.
  const child = spawn(process.execPath, [programFile('watchdog'), engine, `${MARKS_VARIABLE}=${mark}`], {
    cwd,
    env: withMark(env, mark),
    detached: true,
    windowsHide: true,
    stdio: ['pipe', 'ignore', 'ignore'],
  });
  const forget = (): void => {
    if (watchdog === child) watchdog = undefined;
  };
  child.on('error', forget).on('exit', forget).unref();
  (child.stdin as Socket | undefined)?.on('error', forget).unref();
  watchdog = child;
}

/** Passes on what marks alone would not show. A watchdog that was killed is replaced. */
export function tellWatchdog(family: Family): void {
  ensureWatchdog();
  watchdog?.stdin?.write(`${JSON.stringify(family)}\n`);
}

/** Has these folders removed if this process dies. Their names must never be used again. */
export function removeIfKilled(folders: readonly string[]): void {
  ensureWatchdog();
  watchdog?.stdin?.write(`${JSON.stringify(folders)}\n`);
}

/** For Node, to run a watchdog that ends what a dead engine started. */
function takeoverArguments(engine: ProcessIdentity): string[] {
  return [programFile('watchdog'), engineMark(engine), 'takeover'];
}

/** Returns once all that a dead engine started is gone, whether or not its watchdog outlived it. */
export function clearUpAfter(engine: ProcessIdentity): void {
  const { status, signal, error, stderr } = spawnSync(process.execPath, takeoverArguments(engine), {
    ...placeAndEnvironment(),
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'pipe'],
    encoding: 'utf8',
  });
  if (status === 0) return;
  throw new Error(`Could not end the processes of an interrupted run: ${error?.message ?? signal ?? stderr.trim()}`);
}

// A shell, so that it costs little, and outlives an order to kill every Node process, which takes the watchdog too.
const KEEPER_SCRIPT = `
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
  if (!platform.isPosix) return () => {};
  const keeper = spawn('/bin/sh', ['-c', KEEPER_SCRIPT, file, process.execPath, ...takeoverArguments(ownIdentity())], {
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
