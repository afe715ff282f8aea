import { rmSync, writeFileSync } from 'node:fs';
import { availableParallelism, loadavg } from 'node:os';
import { join } from 'node:path';
import { namesIn } from '../../../project/paths.ts';
import type { ObserverSettings } from './report.ts';

const MOST_SLOWNESS = 4;

/**
 * Says that this process is about to take a step which our observing could upset, and which takes a moment. Call the
 * result when the runner has gone on. The promise is a file, so that it is seen from outside while the process spins.
 */
export function promiseSignOfLife({ folder }: ObserverSettings): () => void {
  const file = join(folder, 'starting', String(process.pid));
  writeFileSync(file, '');
  return () => rmSync(file, { force: true });
}

/** Call the result now and then. It tells the longest that a living process has owed its sign of life. */
export function watchSignsOfLife({ folder }: ObserverSettings): (elapsedMs: number) => number {
  let since = new Map<string, number>();
  return (elapsedMs) => {
    const owing = namesIn(join(folder, 'starting')).filter((pid) => isAlive(Number(pid)));
    since = new Map(owing.map((pid) => [pid, since.get(pid) ?? elapsedMs]));
    return (elapsedMs - Math.min(elapsedMs, ...since.values())) / slowness();
  };
}

/** On a loaded machine a process gets only its share of the time. In a container the load may be that of the host. */
function slowness(): number {
  const [load = 0] = loadavg();
  return Math.min(Math.max(1, load / availableParallelism()), MOST_SLOWNESS);
}

function isAlive(pid: number): boolean {
  try {
    return process.kill(pid, 0);
  } catch {
    return false;
  }
}
