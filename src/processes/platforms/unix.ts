import { execFile, spawnSync } from 'node:child_process';
import { symlinkSync } from 'node:fs';
import { join } from 'node:path';
import { promisify } from 'node:util';
import { marksIn } from '../marks.ts';
import type { Platform, ProcessRow } from './platform.ts';

const PS = '/bin/ps';
const COLUMNS = ['pid', 'ppid', 'pgid', 'stat', 'lstart', 'command'].flatMap((column) => ['-o', `${column}=`]);
const LINE = /^\s*(\d+)\s+(\d+)\s+(\d+)\s+(\S+)\s+\w{3} (\w{3} +\d+ [\d:]{8} \d{4})(.*)$/;
// Start times must read the same whatever the user's language, and wherever their laptop has travelled.
const OPTIONS = { env: { LC_ALL: 'C', TZ: 'UTC' }, encoding: 'utf8', maxBuffer: Number.POSITIVE_INFINITY } as const;

export function parsePs(output: string): ProcessRow[] {
  return output.split('\n').flatMap((line) => {
    const [, pid, parent, group, state, started, commandAndEnvironment = ''] = LINE.exec(line) ?? [];
    if (state === undefined || state.startsWith('Z')) return [];
    return {
      pid: Number(pid),
      parent: Number(parent),
      leader: Number(group),
      started: Date.parse(`${started} UTC`),
      marks: marksIn(commandAndEnvironment),
    };
  });
}

/** Any system that has `sh` and `ps`. Linux and macOS build on it. */
export const unix: Platform = {
  isPosix: true,
  now: () => Date.now(),
  listEveryMs: 1000,

  async list() {
    const { stdout } = await promisify(execFile)(PS, ['axeww', ...COLUMNS], OPTIONS);
    return parsePs(stdout);
  },

  startOf(pid) {
    const { stdout, error } = spawnSync(PS, ['-p', String(pid), ...COLUMNS], OPTIONS);
    if (error) throw error;
    return parsePs(stdout)[0]?.started.toString();
  },

  programOf: () => '',
  shell: (commandLine) => ({ command: '/bin/sh', args: ['-c', commandLine] }),
  // `shell-quote` would put a backslash before a "!" in double quotes, where it stays.
  quote: (words) => words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' '),
  scriptStart: '',

  // A session of its own sets a launch apart from the engine, and from the terminal's Ctrl-C.
  spawnPlan: (call) => ({ ...call, detached: true }),

  fence: () => [],
  link: (target, path) => symlinkSync(target, path),
  socketAddress: (folder, name) => join(folder, name),
  hasScreen: (env) => Boolean(env.DISPLAY || env.WAYLAND_DISPLAY || env.WSL_DISTRO_NAME),
};
