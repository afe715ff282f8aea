import { once } from 'node:events';
import { ownIdentity } from './identity.ts';
import { engineMark } from './marks.ts';
import { platform } from './platforms/current.ts';
import type { ProcessRow } from './platforms/platform.ts';
import { signalAll, Tracker } from './tracker.ts';
import { ensureWatchdog } from './watchdog.ts';

/**
 * Suspends this process together with all that it started, until it is continued. The terminal's Ctrl-Z does not
 * reach those, since each has a session of its own.
 */
export async function suspendAll(): Promise<void> {
  // Should this process be killed in its sleep, nothing else would end them.
  ensureWatchdog();
  let isContinued = false;
  const continued = once(process, 'SIGCONT').then(() => {
    isContinued = true;
  });
  const tracker = new Tracker(platform, engineMark(ownIdentity()));
  const held = new Map<number, ProcessRow>();
  // Until a look shows no other, since one may fork as it is being stopped.
  for (let running = await tracker.look(); running.length > 0; ) {
    signalAll(running, 'SIGSTOP');
    for (const row of running) held.set(row.pid, row);
    running = (await tracker.look()).filter(({ pid }) => !held.has(pid));
  }
  // Behind a wrapper such as npx, the shell has its prompt back at once, and `fg` may have come already.
  if (!isContinued) process.kill(process.pid, 'SIGSTOP');
  await continued;
  signalAll(await tracker.look().catch(() => [...held.values()]), 'SIGCONT');
}
