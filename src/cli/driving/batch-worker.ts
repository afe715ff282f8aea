// A process for each run of a batch, so that one run's crash, or a kill by `stop`, takes no other with it.
import type { Worker } from '../../batch/loop.ts';
import { ownIdentity } from '../../processes/identity.ts';
import { newLaunchMark, withMark } from '../../processes/marks.ts';
import { errorMessage } from '../../support/errors.ts';
import { type Receipt, spawnOwn } from './detach.ts';
import type { Begun, JobOrder } from './job.ts';

/** A worker that takes longer to stop is killed, and its watchdog ends its agents. */
const PATIENCE_MS = 30_000;

export function spawnWorker(): Worker {
  // By the mark, whoever next takes the batch's lock can end a worker that outlived it.
  const child = spawnOwn('worker', withMark(process.env, newLaunchMark(ownIdentity())));
  let error: string | null = null;
  let stopping = false;
  child.on('error', (cause) => {
    error ??= `Its process could not be started: ${errorMessage(cause)}`;
  });
  // Node sends no `close` for a process that we hung up on, and no `exit` for one that never started.
  const gone = new Promise((resolve) => {
    child.once('close', resolve).once('exit', () => stopping && resolve(undefined));
  });
  return {
    pid: child.pid ?? 0,
    async perform({ job, ceilingUsd }, onBegun) {
      let hasBegun = false;
      child.on('message', (receipt: Receipt<Begun>) => {
        if ('error' in receipt) error = receipt.error;
        else onBegun(receipt.begun.id);
        hasBegun = true;
      });
      if (child.connected) child.send({ job, batch: { ceilingUsd } } satisfies JobOrder, () => {});
      await gone;
      return (
        error ?? (hasBegun ? null : `Its process ended (${child.signalCode ?? child.exitCode}) before the run began.`)
      );
    },
    stop() {
      if (stopping || child.exitCode !== null || child.signalCode !== null) return;
      stopping = true;
      if (child.connected) child.disconnect();
      setTimeout(() => child.kill('SIGKILL'), PATIENCE_MS).unref();
    },
  };
}
