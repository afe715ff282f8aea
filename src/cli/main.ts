#!/usr/bin/env node
import { errorCode } from '../support/errors.ts';
import { runCli } from './program.ts';

// A reader such as `head` may leave early, and a terminal may close. Neither is a reason to crash a run.
for (const stream of [process.stdout, process.stderr]) {
  stream.on('error', (error) => {
    if (!['EPIPE', 'EIO'].includes(errorCode(error) ?? '')) throw error;
  });
}

process.exitCode = await runCli(process.argv.slice(2));
