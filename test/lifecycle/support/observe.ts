// Looks at a run from outside, with none of the code that is under test.
import { spawn } from 'node:child_process';
import { existsSync, readdirSync, readFileSync } from 'node:fs';
import { join } from 'node:path';
import { text } from 'node:stream/consumers';
import type { RunEvent } from '../../../src/chain/events.ts';
import type { Usage } from '../../../src/protocol/usage.ts';
import { CLI, type Finished, type Theatre } from '../../support/sealed.ts';

/** The parts of `--json` that are looked at. */
export interface Shown {
  id: string;
  status: string;
  reason: { code: string; message: string; resets_at?: string } | null;
  usage: Usage;
  stages: { name: string; status: string; recoveries: { recovery: string; cause: string }[] }[];
  files_changed: { path: string }[];
}

export interface Launched {
  pid: number;
  finished: Promise<Finished>;
  isRunning(): boolean;
  stderrSoFar(): string;
}

/** As a terminal starts it: at the head of a process group. `setup` is for the shell that it replaces. */
export function launchInGroup({ root, env }: Theatre, args: string[], setup = ''): Launched {
  const child = spawn('/bin/sh', ['-c', `${setup}\nexec "$@"`, 'sh', process.execPath, CLI, ...args], {
    cwd: root,
    env,
    detached: true,
    stdio: ['ignore', 'pipe', 'pipe'],
  });
  if (child.pid === undefined) throw new Error('The CLI could not be started.');
  let stderr = '';
  child.stderr.setEncoding('utf8').on('data', (chunk: string) => {
    stderr += chunk;
  });
  const closed = new Promise<number | null>((resolve) => child.once('close', resolve));
  return {
    pid: child.pid,
    finished: Promise.all([closed, text(child.stdout)]).then(([code, stdout]) => ({ code, stdout, stderr })),
    isRunning: () => child.exitCode === null && child.signalCode === null,
    stderrSoFar: () => stderr,
  };
}

/** Every live process that has the theatre's home in its environment, or its project on the command line. */
export function processesOf({ root, env }: Theatre): { pid: number; command: string }[] {
  return readdirSync('/proc')
    .filter((name) => /^\d+$/.test(name))
    .flatMap((pid) => {
      try {
        const command = readFileSync(`/proc/${pid}/cmdline`, 'utf8').replaceAll('\0', ' ').trim();
        const ours =
          command.includes(root) || readFileSync(`/proc/${pid}/environ`, 'utf8').includes(`HOME=${env.HOME}\0`);
        return ours ? [{ pid: Number(pid), command }] : [];
      } catch {
        // It has just ended, or it is another user's.
        return [];
      }
    });
}

export function clientOf(theatre: Theatre): number | undefined {
  return processesOf(theatre).find(({ command }) => command.startsWith(`${theatre.env.NEURALRELAY_CLAUDE} -p `))?.pid;
}

/** False if it had already ended. A negative id is a process group. */
export function signal(pid: number, name: NodeJS.Signals): boolean {
  try {
    return process.kill(pid, name);
  } catch {
    return false;
  }
}

/** Of the latest chain. */
export function journalFile(root: string): string | undefined {
  const chains = join(root, '.neuralrelay', 'handoffs');
  const files = existsSync(chains) ? readdirSync(chains).map((id) => join(chains, id, 'journal.jsonl')) : [];
  return files.toSorted().findLast((file) => existsSync(file));
}

export function journalOf(root: string): RunEvent[] {
  const file = journalFile(root);
  const lines = file === undefined ? [] : readFileSync(file, 'utf8').split('\n').slice(0, -1);
  return lines.map((line) => JSON.parse(line) as RunEvent);
}

/** What the API has billed, under the names of `--json`. */
export function billedBy({ api: { billed } }: Theatre): Omit<Usage, 'cost_usd'> {
  return {
    input_tokens: billed.input_tokens,
    output_tokens: billed.output_tokens,
    cache_read_tokens: billed.cache_read_input_tokens,
    cache_write_tokens: billed.cache_creation_input_tokens,
  };
}
