import { closeSync, openSync, readdirSync, readFileSync, readlinkSync, readSync } from 'node:fs';
import { uptime } from 'node:os';
import { setTimeout as sleep } from 'node:timers/promises';
import { unlessFails } from '../../support/errors.ts';
import { marksIn } from '../marks.ts';
import type { Platform, ProcessRow } from './platform.ts';
import { unix } from './unix.ts';

const MS_PER_TICK = 10;
const MOST_PASSES = 10;
const MOST_EXEC_WAITS = 100;
const GONE_OR_PRIVATE = ['ENOENT', 'ESRCH', 'EACCES', 'EPERM'];

interface Stat {
  parent: number;
  session: number;
  started: number;
  zombie: boolean;
  /** True also while `exec` has yet to put the new environment in place. */
  expectsEnvironment: boolean;
}

/** Reads `/proc/PID/stat`. The field numbers are those of proc(5). */
export function parseStat(text: string): Stat {
  // The second field is the program's name in brackets, and may itself hold spaces and brackets.
  const fromThird = text.slice(text.lastIndexOf(')') + 2).split(' ');
  const field = (position: number): number => Number(fromThird[position - 3]);
  const hasMemory = field(23) > 0;
  const programLoaded = field(26) > 0;
  return {
    parent: field(4),
    session: field(6),
    started: field(22) * MS_PER_TICK,
    // A process whose first thread has ended shows as a zombie while its other threads work on.
    zombie: (fromThird[0] === 'Z' || fromThird[0] === 'X') && field(20) <= 1,
    expectsEnvironment: hasMemory && (!programLoaded || field(51) > field(50)),
  };
}

const buffer = Buffer.allocUnsafeSlow(2 * 1024 * 1024);

// In one read, because an `exec` between two would cut the environment short.
function readProcFile(pid: number, name: string): string | undefined {
  return unlessFails(GONE_OR_PRIVATE, () => {
    const file = openSync(`/proc/${pid}/${name}`, 'r');
    try {
      return buffer.toString('latin1', 0, readSync(file, buffer));
    } finally {
      closeSync(file);
    }
  });
}

function runningStat(pid: number): Stat | undefined {
  const text = readProcFile(pid, 'stat');
  const stat = text ? parseStat(text) : undefined;
  return stat?.zombie ? undefined : stat;
}

// The environment reads as empty during `exec`, which is just where `setsid server &` is when its shell exits.
async function readMarks(pid: number): Promise<string[]> {
  for (let waits = 0; waits < MOST_EXEC_WAITS; waits++) {
    const environment = readProcFile(pid, 'environ');
    if (environment !== '') return marksIn(environment ?? '');
    if (!runningStat(pid)?.expectsEnvironment) break;
    await sleep(1);
  }
  return [];
}

async function list(since = 0): Promise<ProcessRow[]> {
  // Some sandboxes give start times that do not match their uptime. This process's own start always compares truly.
  const earliest = Math.min(since, runningStat(process.pid)?.started ?? 0);
  const rows: ProcessRow[] = [];
  const visited = new Set<number>();
  // A daemon that forks and exits during one pass leaves a child which only the next pass shows.
  for (let pass = 0; pass < MOST_PASSES; pass++) {
    const pids = readdirSync('/proc')
      .map(Number)
      .filter((pid) => pid > 0 && !visited.has(pid));
    if (pids.length === 0) break;
    for (const pid of pids) {
      visited.add(pid);
      const stat = runningStat(pid);
      if (stat === undefined || stat.started < earliest) continue;
      // Session 0 holds the kernel's threads and whatever was started outside this pid namespace.
      const marks = stat.session === 0 ? [] : await readMarks(pid);
      rows.push({ pid, parent: stat.parent, leader: stat.session, started: stat.started, marks });
    }
  }
  return rows;
}

function bootId(): string {
  return readFileSync('/proc/sys/kernel/random/boot_id', 'utf8').trim();
}

export const linux: Platform = {
  ...unix,
  now: () => Math.round(uptime() * 1000),
  list,
  listEveryMs: 500,

  startOf(pid) {
    const stat = runningStat(pid);
    // Start times count from boot, so they come round again on the next one.
    return stat && `${bootId()}+${stat.started}`;
  },

  space: () => `${bootId()} ${unlessFails(GONE_OR_PRIVATE, () => readlinkSync('/proc/self/ns/pid'))}`,
  programOf: (pid) => readlinkSync(`/proc/${pid}/exe`),

  fence(places) {
    const mounts = places.flatMap(([path, open]) => [open ? '--bind-try' : '--ro-bind-try', path, path]);
    return ['bwrap', '--ro-bind', '/', '/', ...mounts, '--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc', '--'];
  },

  sandboxNeeds: ['bwrap', 'socat'],
};
