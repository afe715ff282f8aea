// Work in a process of its own, which outlives the terminal or the Claude Code session that asked for it.
import { type ChildProcess, spawn } from 'node:child_process';
import { once } from 'node:events';
import { errorMessage, StoppedEarly, UserError } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';

/** What a process says first: that its work is under way, and by what id, or why it is not. */
export type Receipt = { id: string } | { error: string; stopped?: boolean };

const CANCELLED: Receipt = { error: 'Stopped before the run began. Nothing was spent.', stopped: true };
const DIED: Receipt = { error: 'The background process ended before the run began. Try without --detach.' };

/** Starts one of our hidden commands, out of reach of the terminal's signals. */
export function spawnOwn(command: string, env = process.env): ChildProcess {
  return spawn(process.execPath, [packageFile('dist', 'cli.js'), command], {
    env,
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
}

/** Returns the work's id once it is under way. What stops it from starting is thrown here, as if it ran here. */
export async function handOver(command: string, order: object): Promise<string> {
  const worker = spawnOwn(command);
  worker.send(order);
  // Until this returns, Ctrl-C means that the user does not want the run. Else it would go on to spend, unseen.
  const cancel = (): void => void worker.kill('SIGTERM');
  process.on('SIGINT', cancel);
  const receipt = await new Promise<Receipt>((resolve, reject) => {
    worker.once('message', (message) => resolve(message as Receipt));
    worker.once('disconnect', () => resolve(worker.killed ? CANCELLED : DIED));
    worker.once('error', reject);
  }).finally(() => process.off('SIGINT', cancel));
  if (worker.connected) worker.disconnect();
  worker.unref();
  if ('error' in receipt) throw receipt.stopped ? new StoppedEarly(receipt.error) : new UserError(receipt.error);
  return receipt.id;
}

/** The other end: waits for the order and does `work`, which calls `begun` as soon as it is under way. */
export async function takeOrder<Ordered>(
  work: (order: Ordered, begun: (id: string) => void) => Promise<number>,
): Promise<number> {
  if (!process.connected) throw new UserError('This command is started by NeuralRelay, and is not for use by hand.');
  const [order] = (await once(process, 'message')) as [Ordered];
  const send = (receipt: Receipt): void => {
    if (process.connected) process.send?.(receipt, () => {});
  };
  let hasBegun = false;
  try {
    return await work(order, (id) => {
      if (!hasBegun) send({ id });
      hasBegun = true;
    });
  } catch (error) {
    send({ error: errorMessage(error), stopped: error instanceof StoppedEarly });
    throw error;
  }
}
