// A run in a process of its own, which outlives the terminal or the Claude Code session that asked for it.
import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { errorMessage, UserError } from '../../support/errors.ts';
import { packageFile } from '../../support/package-files.ts';
import { exitCodeOf } from '../exit-codes.ts';
import { type Job, performJob } from './job.ts';

interface Order {
  job: Job;
  wait: boolean;
}

type Receipt = { id: string } | { error: string };

/** Returns the run's id once it is under way. What stops it from starting is thrown here, as if it ran here. */
export async function detach(order: Order): Promise<string> {
  const worker = spawn(process.execPath, [packageFile('dist', 'cli.js'), 'worker'], {
    detached: true,
    windowsHide: true,
    stdio: ['ignore', 'ignore', 'ignore', 'ipc'],
  });
  worker.send(order);
  const receipt = await new Promise<Receipt>((resolve, reject) => {
    worker.once('message', (message) => resolve(message as Receipt));
    worker.once('disconnect', () =>
      resolve({ error: 'The background process ended before the run began. Try without --detach.' }),
    );
    worker.once('error', reject);
  });
  if (worker.connected) worker.disconnect();
  worker.unref();
  if ('error' in receipt) throw new UserError(receipt.error);
  return receipt.id;
}

/** The other end: the hidden `worker` command. */
export async function serveDetached(): Promise<number> {
  if (!process.connected) throw new UserError('`worker` is started by --detach, and is not for use by hand.');
  const [{ job, wait }] = (await once(process, 'message')) as [Order];
  let answered = false;
  const answer = (receipt: Receipt): void => {
    if (!answered && process.connected) process.send?.(receipt, () => {});
    answered = true;
  };
  try {
    const run = await performJob(job, {
      wait,
      onEvent: (_, { id }) => answer({ id }),
      onWait: ({ id }) => answer({ id }),
    });
    answer({ id: run.id });
    return exitCodeOf(run);
  } catch (error) {
    answer({ error: errorMessage(error) });
    throw error;
  }
}
