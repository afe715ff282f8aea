// Has the system keep a program, and all that it starts, from writing in some folders.
import { spawnSync } from 'node:child_process';
import { platform } from './platforms/current.ts';

/** Succeeds where a fence can be put up: not in most containers, nor inside the client's own sandbox. */
export const FENCE_TRIAL = [...platform.fence([]), 'true'];

export function canFence(env: NodeJS.ProcessEnv): boolean {
  const [program = '', ...args] = FENCE_TRIAL;
  return args.length > 0 && spawnSync(program, args, { env, stdio: 'ignore' }).status === 0;
}
