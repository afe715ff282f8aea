// Has the system keep a program, and all that it starts, from writing in some folders.
import { spawnSync } from 'node:child_process';

/** A later one overrules an earlier one, so a folder must come after those that hold it. What none covers is closed. */
export type Places = [path: string, open: boolean][];

/** The words to put before a program. None on a system that has no way to hold it. */
export function fencingWords(places: Places): string[] {
  if (process.platform === 'linux') {
    const mounts = places.flatMap(([path, open]) => [open ? '--bind-try' : '--ro-bind-try', path, path]);
    return ['bwrap', '--ro-bind', '/', '/', ...mounts, '--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc', '--'];
  }
  if (process.platform !== 'darwin') return [];
  const rules = [['/', false] as const, ['/dev', true] as const, ...places].map(
    ([path, open]) => `(${open ? 'allow' : 'deny'} file-write* (subpath ${JSON.stringify(path)}))`,
  );
  return ['/usr/bin/sandbox-exec', '-p', `(version 1) (allow default) ${rules.join(' ')}`];
}

/** Succeeds where a fence can be put up: not in most containers, nor inside the client's own sandbox. */
export const FENCE_TRIAL = [...fencingWords([]), 'true'];

export function canFence(env: NodeJS.ProcessEnv): boolean {
  const [program = '', ...args] = FENCE_TRIAL;
  return args.length > 0 && spawnSync(program, args, { env, stdio: 'ignore' }).status === 0;
}
