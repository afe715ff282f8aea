import { execFile, spawnSync } from 'node:child_process';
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

/** macOS, and any other system that has `ps` but no Linux `/proc`. */
export const unix: Platform = {
  now: () => Date.now(),
  listEveryMs: 1000,
  freezeSignal: 'SIGSTOP',

  async list() {
    const { stdout } = await promisify(execFile)(PS, ['axeww', ...COLUMNS], OPTIONS);
    return parsePs(stdout);
  },

  startOf(pid) {
    const { stdout, error } = spawnSync(PS, ['-p', String(pid), ...COLUMNS], OPTIONS);
    if (error) throw error;
    return parsePs(stdout)[0]?.started.toString();
  },

  shell: (commandLine) => ({ command: '/bin/sh', args: ['-c', commandLine] }),

  // A session of its own sets a launch apart from the engine, and from the terminal's Ctrl-C.
  spawnPlan: ({ command, args }) => ({ command, args, detached: true }),
};
