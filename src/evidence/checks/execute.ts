import { createWriteStream, mkdirSync } from 'node:fs';
import { dirname } from 'node:path';
import { platform } from '../../processes/platforms/current.ts';
import { supervise } from '../../processes/supervised.ts';
import { sparingOriginals } from '../../project/copy/confinement.ts';
import { environmentAt } from '../../project/copy/environment.ts';
import { succeeds } from '../../support/errors.ts';
import { stopwatch } from '../../support/stopwatch.ts';
import { printable } from '../../support/text.ts';
import { removeObservers } from '../test-runners/observing/environment.ts';

const OUTPUT_CHARACTERS = 256 * 1024;
const LOG_CHARACTERS = 8 * 1024 * 1024;
const GRACE_MS = 1000;
const WATCH_MS = 500;
const HASTY_WATCH_MS = 50;

export interface OutputProgress {
  elapsedMs: number;
  /** Of output. */
  lines: number;
}

export interface ShellRun {
  run: string;
  folder: string;
  env: NodeJS.ProcessEnv;
  timeoutMs: number;
  logFile: string;
  signal: AbortSignal;
  /** Asked twice a second. True stops the command. */
  givesUp?: (progress: OutputProgress) => boolean;
  /** For one of many throw-away runs: it is watched closely, and stopped with no time to tidy up. */
  isHasty?: boolean;
  /** A program and its arguments, which is to start the shell. */
  within?: readonly string[];
}

export interface Execution {
  exitCode: number | null;
  durationMs: number;
  timedOut: boolean;
  givenUpAt?: OutputProgress;
  startError?: string;
  output: string;
}

// What a test runner tells its own children. A runner that inherits one takes itself for such a child.
const OF_AN_OUTER_RUNNER =
  /^(NODE_TEST_(CONTEXT|WORKER_ID)|NODE_V8_COVERAGE|VITEST(_.*)?|JEST_WORKER_ID|MOCHA_WORKER_ID|PYTEST_(CURRENT_TEST|VERSION|XDIST_(WORKER.*|TESTRUNUID)))$/;

/** Runs a command to its end or its time limit. Rejects when aborted, once nothing of it is left running. */
export async function execute(command: ShellRun): Promise<Execution> {
  const { run, folder, env, timeoutMs, logFile, signal, givesUp, isHasty, within = sparingOriginals(folder) } = command;
  signal.throwIfAborted();
  const log = openLog(logFile);
  const output = new CappedText(OUTPUT_CHARACTERS);
  const elapsedMs = stopwatch();
  let lines = 0;
  const shell = platform.shell(run);
  const [program = '', ...args] = [...within, shell.command, ...shell.args];
  const child = supervise({ command: program, args, cwd: folder, env: environmentAt(folder, env) });
  for (const stream of [child.stdout, child.stderr]) {
    stream.setEncoding('utf8').on('data', (text: string) => {
      lines += text.split('\n').length - 1;
      output.add(text);
      log.write(text);
    });
  }

  let timedOut = false;
  const stop = (): void => child.stop(isHasty ? 0 : GRACE_MS);
  let givenUpAt: OutputProgress | undefined;
  const watch = setInterval(
    () => {
      const progress = { elapsedMs: elapsedMs(), lines };
      if (timedOut || givenUpAt) return;
      timedOut = progress.elapsedMs >= timeoutMs;
      if (!timedOut && givesUp?.(progress)) givenUpAt = progress;
      if (timedOut || givenUpAt) stop();
    },
    isHasty ? HASTY_WATCH_MS : WATCH_MS,
  );
  signal.addEventListener('abort', stop);
  const exit = await child.ended;
  clearInterval(watch);
  signal.removeEventListener('abort', stop);
  await log.close();
  signal.throwIfAborted();

  return {
    exitCode: exit.code,
    durationMs: Math.round(elapsedMs()),
    timedOut,
    givenUpAt,
    startError: exit.startError?.message,
    output: printable(String(output)),
  };
}

/** The start is written as it comes, for whoever follows the file; the end, when it is known. */
function openLog(file: string): { write: (text: string) => void; close: () => Promise<void> } {
  const capped = new CappedText(LOG_CHARACTERS);
  // A log that cannot be written is no reason to lose the result.
  succeeds(() => mkdirSync(dirname(file), { recursive: true }));
  const stream = createWriteStream(file).on('error', () => {});
  const closed = new Promise<void>((resolve) => stream.once('close', resolve));
  return {
    write(text) {
      const kept = capped.add(text);
      if (kept) stream.write(kept);
    },
    close() {
      stream.end(capped.rest());
      return closed;
    },
  };
}

export function checkEnvironment(inherited: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const env = Object.fromEntries(Object.entries(inherited).filter(([name]) => !OF_AN_OUTER_RUNNER.test(name)));
  removeObservers(env);
  // pnpm installs before a script if anything seems to differ, as CI itself may; and in CI it does not ask first.
  return { ...env, CI: 'true', pnpm_config_verify_deps_before_run: 'false' };
}

/** Keeps the start and the end of a text of any length. */
class CappedText {
  private head = '';
  private tail = '';
  private length = 0;
  private readonly half: number;

  constructor(limit: number) {
    this.half = Math.floor(limit / 2);
  }

  /** Returns the part of `text` that went into the start, which is never dropped. */
  add(text: string): string {
    const kept = text.slice(0, this.half - this.head.length);
    this.head += kept;
    this.tail += text.slice(kept.length);
    this.length += text.length;
    // Cut only now and then, so that many small pieces do not each copy the whole tail.
    if (this.tail.length > 2 * this.half) this.tail = this.tail.slice(-this.half);
    return kept;
  }

  /** All that follows the start. */
  rest(): string {
    const tail = this.tail.slice(-this.half);
    const dropped = this.length - this.head.length - tail.length;
    return dropped > 0 ? `\n[${dropped} characters left out]\n${tail}` : tail;
  }

  toString(): string {
    return this.head + this.rest();
  }
}
