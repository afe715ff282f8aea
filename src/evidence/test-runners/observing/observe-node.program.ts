import { ChildProcess } from 'node:child_process';
import { join, sep } from 'node:path';
import { isMainThread } from 'node:worker_threads';
import { observeAva } from '../ava.ts';
import { observeJest } from '../jest.ts';
import { observeMocha } from '../mocha.ts';
import { observeNodeTest } from '../node-test.ts';
import { observePlaywright } from '../playwright.ts';
import { observeVitest } from '../vitest.ts';
import { prepend } from './environment.ts';
import { claimProcess, intercept } from './in-process.ts';
import type { ObserverSettings } from './report.ts';

// Whatever the tests of these start is not the project's test runner.
const OTHER_RUNNERS = /node_modules[\\/](\.bin[\\/])?(tap|jasmine|uvu|cypress)([\\/]|$)/;
const YARN = /\/yarn([^/]*|\/([\d.]+\/)?lib\/cli\.js)$/;

/** Runs first in every Node process of a check. Most are not test runners, and are left as they are. */
export function observe(settings: ObserverSettings): void {
  if (!isMainThread) return;
  const program = process.argv[1] ?? '';
  if (OTHER_RUNNERS.test(program)) {
    claimProcess();
    return;
  }
  if (sep === '/') keepShim(join(settings.folder, 'shims', 'node'), program);
  observeNodeTest(settings);
  observeVitest(settings);
  observeJest(settings);
  observeMocha(settings);
  observeAva(settings);
  observePlaywright(settings);
}

/** The shim took itself off PATH to start this process, which may be a package manager with scripts to run. */
function keepShim(shimFolder: string, program: string): void {
  if (!process.env.PATH?.includes(shimFolder)) process.env.PATH = prepend(shimFolder, process.env.PATH);
  if (!YARN.test(program)) return;

  // Yarn puts a `node` of its own first on the PATH of its scripts.
  intercept(ChildProcess.prototype, 'spawn', (start, [given]) => {
    const options = given as { envPairs?: string[] };
    options.envPairs = options.envPairs?.map((pair) => pair.replace(/^PATH=/, () => `PATH=${shimFolder}:`));
    return start();
  });
}
