import { errorCode } from '../support/errors.ts';
import { runCli } from './program.ts';

// A reader such as `head` may leave early, a terminal may close, and a log's disk may fill. None is a reason to crash a run.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO', 'ENOSPC', 'EDQUOT', 'EFBIG'].includes(errorCode(error) ?? '')) throw error;
  });
}

/** The entry that the build writes waits for this. */
export const exitCode: Promise<number> = runCli(process.argv.slice(2));
