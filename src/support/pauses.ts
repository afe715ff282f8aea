import { setImmediate as nextTurn } from 'node:timers/promises';

const LONGEST_BLOCK_MS = 4;

/** For a long loop of calls that block, being much the faster kind: lets the run go on beside it, and a stop be heard. */
export function pauses(signal?: AbortSignal): { isDue(): boolean; take(): Promise<void> } {
  let last = performance.now();
  return {
    isDue: () => performance.now() - last > LONGEST_BLOCK_MS,
    async take() {
      await nextTurn();
      signal?.throwIfAborted();
      last = performance.now();
    },
  };
}
