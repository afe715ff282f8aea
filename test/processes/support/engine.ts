// Stands in for the engine. It obeys one JSON order per line of input, and ends with its input.
import { createInterface } from 'node:readline';
import { takeLock } from '../../../src/processes/lock.ts';
import { platform } from '../../../src/processes/platforms/current.ts';
import { supervise } from '../../../src/processes/supervised.ts';

export type Order = { lock: string; run: string } | { launch: string; cwd: string; thenDie?: true };

for await (const line of createInterface({ input: process.stdin })) {
  const order = JSON.parse(line) as Order;
  if ('lock' in order) {
    const attempt = takeLock(order.lock, order.run);
    console.log('heldBy' in attempt ? `held by ${attempt.heldBy.run}` : 'taken');
  } else {
    const env = { PATH: process.env.PATH };
    supervise({ ...platform.shell(order.launch), cwd: order.cwd, env }).stdout.pipe(process.stdout, { end: false });
    if (order.thenDie) process.kill(process.pid, 'SIGKILL');
  }
}
