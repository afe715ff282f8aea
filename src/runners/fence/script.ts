// Runs a command line of Claude Code's inside the fence. That client's own sandbox would also cut off the network,
// and with it registries and a database on localhost, and the user's settings can widen it.
import { spawnSync } from 'node:child_process';
import { WITHHELD } from '../../processes/supervised.ts';
import type { Fence } from './fence.ts';

/** `shell-quote` would put a backslash before a "!" in double quotes, where it stays. */
export function singleQuoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}

/** The words to put before a program. None on a system that has no way to hold it. */
export function fencingWords({ places }: Pick<Fence, 'places'>, platform = process.platform): string[] {
  if (platform === 'linux') {
    const mounts = places.flatMap(([path, open]) => [open ? '--bind-try' : '--ro-bind-try', path, path]);
    return ['bwrap', '--ro-bind', '/', '/', ...mounts, '--dev-bind', '/dev', '/dev', '--bind', '/proc', '/proc', '--'];
  }
  if (platform !== 'darwin') return [];
  const rules = [['/', false] as const, ['/dev', true] as const, ...places].map(
    ([path, open]) => `(${open ? 'allow' : 'deny'} file-write* (subpath ${JSON.stringify(path)}))`,
  );
  return ['/usr/bin/sandbox-exec', '-p', `(version 1) (allow default) ${rules.join(' ')}`];
}

/** Succeeds where a fence can be put up: not in most containers, nor inside the client's own sandbox. */
const TRIAL = [...fencingWords({ places: [] }), 'true'];

export function canFence(env: NodeJS.ProcessEnv): boolean {
  const [program = '', ...args] = TRIAL;
  return args.length > 0 && spawnSync(program, args, { env, stdio: 'ignore' }).status === 0;
}

export const WITHHOLD = `unset ${Object.keys(WITHHELD).join(' ')}`;

/** Shell code that ends by running `command` inside the fence, or does nothing where none can be put up. */
export function execFenced(fence: Fence | undefined, command: string): string {
  if (fence === undefined || TRIAL.length === 1) return '';
  const variables = Object.entries(fence.variables).map(([name, value]) => `${name}=${value}`);
  const fenced = singleQuoted(...fencingWords(fence), 'env', ...variables);
  return `if ${singleQuoted(...TRIAL)} >/dev/null 2>&1; then exec ${fenced} ${command}; fi\n`;
}
