import { EventEmitter } from 'node:events';
import type { TestStatus } from '../../protocol/evidence.ts';
import { count } from '../../support/text.ts';
import { claimProcess, onFirstEmitter } from './observing/in-process.ts';
import { describeError, openReport, type Report, type Settings } from './observing/report.ts';

const PROGRAM = /[\\/]_?mocha([\\/]|$)/;

interface Runnable {
  type?: string;
  file?: string;
  parent?: Runnable;
  titlePath(): string[];
}

interface Suite {
  file?: string;
  suites: Suite[];
  tests: Runnable[];
  bail(): boolean;
}

interface Runner extends EventEmitter {
  suite: Suite;
  failures: number;
  grepTotal(suite: Suite): number;
}

export function observeMocha(settings: Settings): void {
  let opened: Report | undefined;
  const claim = (): Report | undefined => {
    opened ??= claimProcess() ? openReport(settings, 'mocha') : undefined;
    return opened;
  };
  if (PROGRAM.test(process.argv[1] ?? '')) watchLoading(claim);
  onFirstEmitter<Runner>(
    (emitter) => 'runSuite' in emitter && 'runTests' in emitter,
    (runner) => {
      const report = claim();
      if (!report) return;
      runner.once('start', () => settings.files && narrow(runner.suite, settings.files, report));
      watchRun(runner, report);
    },
  );
}

/** Mocha stops at the first file that does not load, before there is a runner to listen to. */
function watchLoading(claim: () => Report | undefined): void {
  let loading: string | undefined;
  const emitters = EventEmitter.prototype as { emit: (event: string, ...args: unknown[]) => boolean };
  const { emit } = emitters;
  emitters.emit = function (event, ...args) {
    const file = args[1];
    if (event === 'pre-require' && typeof file === 'string' && claim()) loading = file;
    if (event === 'post-require') loading = undefined;
    return emit.call(this, event, ...args);
  };
  process.on('exit', () => {
    if (loading !== undefined) claim()?.({ type: 'unloaded', file: loading, message: '' });
  });
}

function narrow(root: Suite, files: string[], report: Report): void {
  const isWanted = ({ file }: { file?: string }): boolean => file === undefined || files.includes(file);
  // With --parallel the files are loaded elsewhere, and all of them run.
  if (root.suites.length + root.tests.length === 0) return;
  root.suites = root.suites.filter(isWanted);
  root.tests = root.tests.filter(isWanted);
  report({ type: 'narrowed' });
}

function watchRun(runner: Runner, report: Report): void {
  let planned = 0;
  let finished = 0;
  const record = (test: Runnable, status: TestStatus, message?: string): void => {
    if (test.type !== 'hook') finished += 1;
    const file = test.file ?? test.parent?.file ?? '(root)';
    report({ type: 'test', file, titles: test.titlePath(), status, message });
  };
  runner.once('start', () => {
    planned = runner.grepTotal(runner.suite);
  });
  runner.on('pass', (test: Runnable) => record(test, 'passed'));
  runner.on('pending', (test: Runnable) => record(test, 'skipped'));
  runner.on('fail', (test: Runnable, error: unknown) => record(test, 'failed', describeError(error)));
  runner.once('end', () => {
    if (runner.failures > 0 && finished < planned) {
      const cause = runner.suite.bail() ? 'stopped at the first failure' : 'met a failing hook';
      report({ type: 'incomplete', reason: `Mocha ${cause}, and left ${count(planned - finished, 'test')} not run.` });
    }
    report({ type: 'end' });
  });
}
