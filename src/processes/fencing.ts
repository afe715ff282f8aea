// Has the system keep a program, and all that it starts, from writing in some folders.
import { spawnSync } from 'node:child_process';
import { platform } from './platforms/current.ts';
import type { Places } from './platforms/platform.ts';

export type { Places };

/** The words to put before a program. None on a system that has no way to hold it. */
export function fencingWords(places: Places): string[] {
  return platform.fence(places);
}

/** Succeeds where a fence can be put up: not in most containers, nor inside the client's own sandbox. */
export const FENCE_TRIAL = [...fencingWords([]), 'true'];

export function canFence(env: NodeJS.ProcessEnv): boolean {
  const [program = '', ...args] = FENCE_TRIAL;
  return args.length > 0 && spawnSync(program, args, { env, stdio: 'ignore' }).status === 0;
}
