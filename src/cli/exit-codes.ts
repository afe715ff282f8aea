import type { Run, RunStatus } from '../chain/run.ts';

export const EXIT_USAGE = 2;

export const EXIT_CODES: Record<RunStatus, number> = {
  approved: 0,
  passed: 0,
  needs_attention: 1,
  paused: 3,
  failed: 4,
  stopped: 130,
  // A detached run has started well, and one that died has failed.
  running: 0,
  interrupted: 4,
};

export const EXIT_FAILED = EXIT_CODES.failed;
export const EXIT_PAUSED = EXIT_CODES.paused;
export const EXIT_STOPPED = EXIT_CODES.stopped;

export function exitCodeOf(run: Run): number {
  if (run.pullRequest?.status === 'failed') return EXIT_FAILED;
  const nothingSpent = run.stages.every((stage) => stage.meter.requests === 0);
  const refused = run.status === 'failed' && ['check_cannot_start', 'no_evidence'].includes(run.reason?.code ?? '');
  return refused && nothingSpent ? EXIT_USAGE : EXIT_CODES[run.status];
}
