// Loaded into the workers of a runner, which report no results themselves. Each export is named for its runner.
import { traceAva } from '../ava.ts';
import { traceJest } from '../jest.ts';
import { traceMocha } from '../mocha.ts';
import { traceVitest } from '../vitest.ts';
import { claimProcess } from './in-process.ts';
import type { ObserverSettings } from './report.ts';

// Takes this module out of the arguments that the worker hands on to its own children.
claimProcess();

export { traceAva as ava, traceJest as jest, traceMocha as mocha };

export function vitest(settings: ObserverSettings): (worker: Parameters<typeof traceVitest>[1]) => void {
  return (worker) => traceVitest(settings, worker);
}
