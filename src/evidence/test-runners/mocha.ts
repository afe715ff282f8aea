import { EventEmitter } from 'node:events';
import { readFileSync, realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { TestStatus } from '../../protocol/evidence.ts';
import { orUndefined } from '../../support/errors.ts';
import { addArguments, claimProcess, onFirstEmitter, preloadInWorkers, workerPreload } from './observing/in-process.ts';
import { describeError, type ObserverSettings, openReport, type Reporter } from './observing/report.ts';
import { mayTrace, tracerFor } from './tracing/v8.ts';

const PROGRAM = /[\\/]_?mocha([\\/]|$)/;

interface Runnable {
  type?: string;
  title: string;
  file?: string;
  parent?: Runnable;
  titlePath?(): string[];
}

interface Suite {
  file?: string;
  suites: Suite[];
  tests: Runnable[];
  bail(stops: boolean): void;
}

interface Runner extends EventEmitter {
  suite: Suite;
  failures: number;
  _opts?: { dryRun?: boolean };
  isParallelMode?(): boolean;
  grepTotal(suite: Suite): number;
}

export function observeMocha(settings: ObserverSettings): void {
  let report: Reporter | undefined;
  let loading: string | undefined;
  let started = false;
  const claim = (): void => {
    report ??= claimProcess() ? openReport(settings, 'mocha') : undefined;
  };
  const start = (runner: Runner): void => {
    claim();
    if (started || !report) return;
    started = true;
    if (settings.files) narrow(runner.suite, settings.files, report);
    goOnAfterFailures(runner.suite);
    watchRun(runner, report);
    if (!runner.isParallelMode?.()) traceRun(runner, settings);
    else if (mayTrace(settings)) preloadInWorkers(/mocha[\\/].*worker\.[cm]?js$/, workerPreload(settings, 'mocha'));
  };

  if (!process.argv.some((arg) => PROGRAM.test(arg))) {
    // Some tools run Mocha as a library.
    onFirstEmitter<Runner>(isRunner, (runner) => runner.once('start', () => start(runner)));
    return;
  }
  const program = process.argv[1] ?? '';
  const isMocha = /^_?mocha(\.js)?$/.test(basename(program));
  // Only the flag reaches the workers of --parallel. Before version 6 there are none, and it is an unknown option.
  if (isMocha && majorOf(program) >= 6) addArguments(['--no-bail']);
  beforeEveryEvent((emitter, event, [, file]) => {
    if (event === 'start' && isRunner(emitter)) start(emitter);
    if (event === 'post-require') loading = undefined;
    if (event !== 'pre-require' || typeof file !== 'string' || started) return;
    claim();
    if (report) tracerFor(settings);
    loading = file;
  });
  // Mocha stops at the first file that does not load, before there is a runner to listen to.
  process.on('exit', () => loading && report?.({ type: 'unloaded', file: loading, message: '' }));
}

/** In a worker of --parallel. */
export function traceMocha(settings: ObserverSettings): void {
  tracerFor(settings);
  beforeEveryEvent((emitter, event) => {
    if (event === 'start' && isRunner(emitter)) traceRun(emitter, settings);
  });
}

function traceRun(runner: Runner, settings: ObserverSettings): void {
  const tracer = tracerFor(settings);
  const enter = (runnable: Runnable): void =>
    tracer?.enter({ file: runnable.file ?? null, titles: titlesOf(runnable) });
  runner.on('suite', enter);
  runner.on('test', enter);
  runner.on('hook', ({ title, parent }: Runnable) => parent && title.startsWith('"after all"') && enter(parent));
  runner.on('end', () => tracer?.enter());
}

function majorOf(program: string): number {
  const manifest = join(realpathSync(program), '../../package.json');
  return orUndefined(() => Number.parseInt(JSON.parse(readFileSync(manifest, 'utf8')).version, 10)) ?? 0;
}

function goOnAfterFailures(suite: Suite): void {
  suite.bail(false);
  suite.suites.forEach(goOnAfterFailures);
}

/** As `titlePath`, which Mocha has only from version 4. The root suite has no parent. */
function titlesOf(runnable: Runnable): string[] {
  return runnable.titlePath?.() ?? (runnable.parent ? [...titlesOf(runnable.parent), runnable.title] : []);
}

function isRunner(emitter: EventEmitter): emitter is Runner {
  return 'runSuite' in emitter && 'runTests' in emitter;
}

/** Mocha's suites, and its older runners, are emitters that never call the constructor. */
function beforeEveryEvent(listener: (emitter: EventEmitter, event: string, args: unknown[]) => void): void {
  const emitters = EventEmitter.prototype as {
    emit: (this: EventEmitter, event: string, ...args: unknown[]) => boolean;
  };
  const { emit } = emitters;
  emitters.emit = function (event, ...args) {
    listener(this, event, args);
    return emit.call(this, event, ...args);
  };
}

function narrow(root: Suite, files: string[], report: Reporter): void {
  const isWanted = ({ file }: { file?: string }): boolean => file === undefined || files.includes(file);
  // With --parallel the files are loaded elsewhere, and all of them run.
  if (root.suites.length + root.tests.length === 0) return;
  root.suites = root.suites.filter(isWanted);
  root.tests = root.tests.filter(isWanted);
  report({ type: 'narrowed' });
}

function watchRun(runner: Runner, report: Reporter): void {
  const planned = runner.grepTotal(runner.suite);
  const finished = new Set<Runnable>();
  // With --parallel nothing is planned here, so only the kind of failure tells that tests were left out.
  let mayHaveLeftOut = false;
  const record = (test: Runnable, status: TestStatus, message?: string): void => {
    const result = { file: test.file ?? test.parent?.file ?? '(root)', titles: titlesOf(test), message };
    // A test that has ended can still fail, as by a timer that throws.
    report(
      test.type === 'test' && !finished.has(test) ? { type: 'test', ...result, status } : { type: 'fault', ...result },
    );
    if (test.type === 'test') finished.add(test);
    else mayHaveLeftOut ||= planned === 0 && !test.title.startsWith('"after all"');
  };
  runner.on('pass', (test: Runnable) => record(test, runner._opts?.dryRun ? 'skipped' : 'passed'));
  runner.on('pending', (test: Runnable) => record(test, 'skipped'));
  runner.on('fail', (test: Runnable, error: unknown) => {
    const message = describeError(error);
    // What is neither a test nor a hook, and has a file, stands for one that a worker could not load.
    if (test.type === undefined && test.file) report({ type: 'unloaded', file: test.file, message });
    else record(test, 'failed', message);
  });
  runner.once('end', () => {
    if (mayHaveLeftOut || (runner.failures > 0 && finished.size < planned))
      report({
        type: 'incomplete',
        reason: 'A failure in a hook or outside a test kept Mocha from running all tests.',
      });
    report({ type: 'end' });
  });
}
