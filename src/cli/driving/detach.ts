// Work in a process of its own, which outlives the terminal or the Claude Code session that asked for it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { errorMessage, StoppedEarly, UserError } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';

/** What a process says first: that its work is under way, and what the caller is to know of it; or why it is not. */
export type Receipt<Begun> = { begun: Begun } | { error: string; stopped?: boolean };

const CANCELLED = { error: 'Stopped before the run began. Nothing was spent.', stopped: true };
const DIED = { error: 'The background process ended before the run began. Try without --detach.' };

/** Starts one of our hidden commands, out of reach of the terminal's signals. */
export function spawnOwn(command: string, env = process.env): ChildProcess {
  return spawn(process.execPath, [packageFile('dist', 'cli.js'), command], {
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
}

/** Returns once the work is under way. What stops it from starting is thrown here, as if it ran here. */
export async function handOver<Begun>(command: string, order: object): Promise<Begun> {
  const worker = spawnOwn(command);
  worker.send(order);
  // Until this returns, Ctrl-C means that the user does not want the run. Else it would go on to spend, unseen.
  const cancel = (): void => void worker.kill('SIGTERM');
  process.on('SIGINT', cancel);
  const receipt = await new Promise<Receipt<Begun>>((resolve, reject) => {
    worker.once('message', resolve);
    worker.once('disconnect', () => resolve(worker.killed ? CANCELLED : DIED));
    worker.once('error', reject);
  }).finally(() => process.off('SIGINT', cancel));
  if (worker.connected) worker.disconnect();
  worker.unref();
  if ('error' in receipt) throw receipt.stopped ? new StoppedEarly(receipt.error) : new UserError(receipt.error);
  return receipt.begun;
}

/** The other end: waits for the order and does `work`, which calls `begun` as soon as it is under way. */
export async function takeOrder<Ordered, Begun>(
  work: (order: Ordered, begun: (news: Begun) => void) => Promise<void>,
): Promise<void> {
  if (!process.connected) throw new UserError('This command is started by NeuralRelay, and is not for use by hand.');
  const [order] = (await once(process, 'message')) as [Ordered];
  const send = (receipt: Receipt<Begun>): void => {
    if (process.connected) process.send?.(receipt, () => {});
  };
  let hasBegun = false;
  try {
    await work(order, (begun) => {
      if (!hasBegun) send({ begun });
      hasBegun = true;
    });
  } catch (error) {
    send({ error: errorMessage(error), stopped: error instanceof StoppedEarly });
    throw error;
  }
}
