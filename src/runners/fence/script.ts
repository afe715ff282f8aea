// Runs a command line of Claude Code's inside the fence. That client's own sandbox would also cut off the network,
// and with it registries and a database on localhost, and the user's settings can widen it.
import { FENCE_TRIAL } from '../../processes/fencing.ts';
import { platform } from '../../processes/platforms/current.ts';
import { unix } from '../../processes/platforms/unix.ts';
import { WITHHELD } from '../../processes/supervised.ts';
import type { Fence } from './fence.ts';

export const singleQuoted = (...words: string[]): string => unix.quote(words);

export const WITHHOLD = `unset ${Object.keys(WITHHELD).join(' ')}`;

/** Shell code that ends by running `command` inside the fence, or does nothing where none can be put up. */
export function execFenced(fence: Fence | undefined, command: string): string {
  if (fence === undefined || FENCE_TRIAL.length === 1) return '';
  const variables = Object.entries(fence.variables).map(([name, value]) => `${name}=${value}`);
  const fenced = singleQuoted(...platform.fence(fence.places), 'env', ...variables);
  return `if ${singleQuoted(...FENCE_TRIAL)} >/dev/null 2>&1; then exec ${fenced} ${command}; fi\n`;
}
