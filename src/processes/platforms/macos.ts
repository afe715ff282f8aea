import { execFile, execFileSync } from 'node:child_process';
import { homedir } from 'node:os';
import { join } from 'node:path';
import { promisify } from 'node:util';
import type { Platform } from './platform.ts';
import { unix } from './unix.ts';

/**
 * The system drops these whenever it starts a program of its own, such as /bin/sh. So they also travel in a variable
 * that it leaves alone, as shell code that sets them again.
 */
const OF_THE_LOADER = /^(DYLD_\w+|LD_LIBRARY_PATH)$/;
const RESTORE = 'eval "$NEURALRELAY_LOADER"; ';

export const macos: Platform = {
  ...unix,
  scriptStart: RESTORE,
  shell: (commandLine) => unix.shell(RESTORE + commandLine),

  spawnPlan(launch) {
    const settings = Object.entries(launch.env)
      .filter(([name, value]) => OF_THE_LOADER.test(name) && value !== undefined)
      .map(([name, value]) => `export ${unix.quote([`${name}=${value}`])}`);
    return unix.spawnPlan({ ...launch, env: { ...launch.env, NEURALRELAY_LOADER: settings.join('; ') } });
  },

  programOf(pid) {
    const args = ['-a', '-p', String(pid), '-d', 'txt', '-Fn'];
    const files = execFileSync('/usr/sbin/lsof', args, { encoding: 'utf8', stdio: 'pipe', timeout: 10_000 });
    return /^n(.+)$/m.exec(files)?.[1] ?? '';
  },

  fence(places) {
    const rules = [['/', false] as const, ['/dev', true] as const, ...places].map(
      ([path, open]) => `(${open ? 'allow' : 'deny'} file-write* (subpath ${JSON.stringify(path)}))`,
    );
    // No sandbox may start a setuid program, and tests often need this one.
    const ps = '(allow process-exec (literal "/bin/ps") (with no-sandbox))';
    return ['/usr/bin/sandbox-exec', '-p', `(version 1) (allow default) ${ps} ${rules.join(' ')}`];
  },

  sandboxNeeds: [],
  hasScreen: () => true,

  // The data folder has a space in its name, which breaks the scripts of a virtual environment.
  copiesHome: () => join(process.env.XDG_DATA_HOME || join(homedir(), '.local/share'), 'neuralrelay'),

  // Node cannot clone a file on APFS.
  cloneFolder: (from, to, signal) => promisify(execFile)('/bin/cp', ['-cRp', from, to], { signal }),
};
