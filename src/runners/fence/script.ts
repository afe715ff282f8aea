// Runs a command line of Claude Code's inside the fence. That client's own sandbox would also cut off the network,
// and with it registries and a database on localhost, and the user's settings can widen it.
import { FENCE_TRIAL, fencingWords } from '../../processes/fencing.ts';
import { WITHHELD } from '../../processes/supervised.ts';
import type { Fence } from './fence.ts';

/** `shell-quote` would put a backslash before a "!" in double quotes, where it stays. */
export function singleQuoted(...words: string[]): string {
  return words.map((word) => `'${word.replaceAll("'", "'\\''")}'`).join(' ');
}

export const WITHHOLD = `unset ${Object.keys(WITHHELD).join(' ')}`;

/** Shell code that ends by running `command` inside the fence, or does nothing where none can be put up. */
export function execFenced(fence: Fence | undefined, command: string): string {
  if (fence === undefined || FENCE_TRIAL.length === 1) return '';
  const variables = Object.entries(fence.variables).map(([name, value]) => `${name}=${value}`);
  const fenced = singleQuoted(...fencingWords(fence.places), 'env', ...variables);
  return `if ${singleQuoted(...FENCE_TRIAL)} >/dev/null 2>&1; then exec ${fenced} ${command}; fi\n`;
}
