import { suspendAll } from '../processes/suspend.ts';

const STOP_SIGNALS = ['SIGINT', 'SIGTERM', 'SIGHUP'] as const;

/**
 * Does `work` with a signal that Ctrl-C, a closed terminal or a polite kill aborts, in place of ending the process.
 * Ctrl-Z suspends all that the work has started too.
 */
export async function stoppable<T>(
  work: (signal: AbortSignal) => Promise<T>,
): Promise<{ result: T; stopped: boolean }> {
  const stop = new AbortController();
  const abort = (): void => stop.abort();
  const ignore = (): void => {};
  // Where processes cannot be listed, to stop the work is the only way to hold it.
  const suspend = (): void => void suspendAll().catch(abort);
  for (const signal of STOP_SIGNALS) process.on(signal, abort);
  process.on('SIGTSTP', suspend);
  // Past a limit on file size a write then fails, as on a full disk, where this signal would kill the process.
  process.on('SIGXFSZ', ignore);
  try {
    return { result: await work(stop.signal), stopped: stop.signal.aborted };
  } finally {
    for (const signal of STOP_SIGNALS) process.off(signal, abort);
    process.off('SIGTSTP', suspend);
    process.off('SIGXFSZ', ignore);
  }
}
