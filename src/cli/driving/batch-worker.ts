// A process for each run of a batch, so that one run's crash, or a kill by `stop`, takes no other with it.
// The run stops when the line to the batch closes, whether the batch hung up or was killed.
import type { Assignment, Worker } from '../../batch/loop.ts';
import type { EngineOptions } from '../../engine/engine.ts';
import { ownIdentity } from '../../processes/identity.ts';
import { newLaunchMark, withMark } from '../../processes/marks.ts';
import { installedRunners } from '../../runners/installed.ts';
import { errorMessage } from '../../support/errors.ts';
import { exitCodeOf } from '../exit-codes.ts';
import { type Receipt, spawnOwn, takeOrder } from './detach.ts';
import { performJob, storeOf } from './job.ts';

/** A worker that takes longer to stop is killed, and its watchdog ends its agents. */
const PATIENCE_MS = 30_000;

export function spawnWorker(): Worker {
  // By the mark, whoever next takes the batch's lock can end a worker that outlived it.
  const child = spawnOwn('batch-worker', withMark(process.env, newLaunchMark(ownIdentity())));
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
    async perform(assignment, onBegun) {
      let hasBegun = false;
      child.on('message', (receipt: Receipt) => {
        if ('error' in receipt) error = receipt.error;
        else onBegun(receipt.id);
        hasBegun = true;
      });
      if (child.connected) child.send(assignment, () => {});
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

/** The hidden `batch-worker` command. */
export function serveBatch(): Promise<number> {
  return takeOrder<Assignment>(async ({ job, ceilingUsd }, begun) => {
    const hungUp = new AbortController();
    const stop = (): void => hungUp.abort();
    process.once('disconnect', stop);
    if (!process.connected) stop();
    const run = await performJob(job, {
      wait: false,
      onEvent: (_, { id }) => begun(id),
      onWait: () => {},
      batch: { runners: checkedRunners(storeOf(job).root), signal: hungUp.signal, ceilingUsd },
    }).finally(() => process.off('disconnect', stop));
    begun(run.id);
    return exitCodeOf(run);
  });
}

/** The batch has asked the clients once for all its runs. A login that lapses later fails the next request. */
function checkedRunners(root: string): EngineOptions['runners'] {
  const runners = installedRunners(root);
  for (const runner of Object.values(runners)) runner.check = async () => 'checked by the batch';
  return runners;
}
