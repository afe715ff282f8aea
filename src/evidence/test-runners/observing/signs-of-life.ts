import { availableParallelism, loadavg } from 'node:os';
import { join } from 'node:path';
import { namesIn } from '../../../project/paths.ts';
import { orUndefined } from '../../../support/errors.ts';
import type { ObserverSettings } from './report.ts';

const MOST_SLOWNESS = 4;

/** Call the result now and then. It tells the longest that a living process has owed its sign of life. */
export function watchSignsOfLife({ folder }: ObserverSettings): (elapsedMs: number) => number {
  let since = new Map<string, number>();
  return (elapsedMs) => {
    const owing = namesIn(join(folder, 'starting')).filter((pid) => orUndefined(() => process.kill(Number(pid), 0)));
    since = new Map(owing.map((pid) => [pid, since.get(pid) ?? elapsedMs]));
    return (elapsedMs - Math.min(elapsedMs, ...since.values())) / slowness();
  };
}

/** On a loaded machine a process gets only its share of the time. In a container the load may be that of the host. */
function slowness(): number {
  const [load = 0] = loadavg();
  return Math.min(Math.max(1, load / availableParallelism()), MOST_SLOWNESS);
}
