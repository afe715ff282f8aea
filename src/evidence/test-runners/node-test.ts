import type { EventEmitter } from 'node:events';
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import type { TestStatus } from '../../protocol/evidence.ts';
import { claimProcess, onFirstEmitter, promiseSignOfLife } from './observing/in-process.ts';
import { describeError, type ObserverSettings, openReport, type Reporter } from './observing/report.ts';
import { type Tracer, tracerFor } from './tracing/v8.ts';

const REPLAYED = 'With --test-rerun-failures, node:test does not run what passed before. Take that out of the check.';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: string | boolean;
  todo?: string | boolean;
  expectFailure?: string | boolean;
  details?: { type?: string; passed_on_attempt?: number; error?: { cause?: unknown } };
}

/**
 * Observes each test file from inside its own process. That works the same under `node --test`, under `run()` and
 * for a file that is run directly; and newer versions of Node preload nothing into the `--test` process itself.
 */
export function observeNodeTest(settings: ObserverSettings): void {
  // All files then share a process, whose tests may begin before this is loaded.
  if (/test-isolation[= ]none/.test(process.execArgv.join(' ')) && claimProcess()) return;
  const file = process.argv[1] ?? '';
  const isChild = process.env.NODE_TEST_CONTEXT !== undefined && claimProcess();
  let testFile = isChild ? new TestFile(file, openReport(settings, 'node:test', String(process.ppid))) : undefined;
  if (testFile) prepareChild(testFile, settings);

  onFirstEmitter(
    (emitter) => emitter.constructor.name === 'TestsStream',
    (stream) => {
      const listen = (own: TestFile): void => {
        own.listen(stream);
        const tracer = tracerFor(settings);
        if (tracer) traceTests(stream, file, tracer);
      };
      if (testFile) return listen(testFile);
      stream.once('test:enqueue', (first: TestEvent) => {
        if (standsForFile(first) || !claimProcess()) return;
        testFile = new TestFile(file, openReport(settings, 'node:test'));
        listen(testFile);
        testFile.unfinished += 1;
      });
    },
  );
}

function prepareChild({ file, report }: TestFile, settings: ObserverSettings): void {
  if (settings.files) {
    report({ type: 'narrowed' });
    if (!settings.files.includes(file)) {
      process.removeAllListeners('exit');
      report({ type: 'end' });
      process.exit(0);
    }
  }
  const showLife = promiseSignOfLife(settings);
  const tracer = tracerFor(settings);
  showLife();
  process.on('exit', () => tracer?.enter());
}

/** The tests of a process that only starts others are files. */
function standsForFile({ name, file }: TestEvent): boolean {
  return file === undefined ? existsSync(name) : resolve(name) === file;
}

class TestFile {
  unfinished = 0;
  private readonly open: { name: string; failuresBefore: number }[] = [];
  private reported = 0;
  private failures = 0;
  private reachedEnd = false;
  private uncaught?: string;

  constructor(
    readonly file: string,
    readonly report: Reporter,
  ) {
    process.on('uncaughtExceptionMonitor', (error) => {
      this.uncaught = describeError(error);
    });
    process.on('exit', (code) => this.end(code));
  }

  listen(stream: EventEmitter): void {
    stream.on('test:enqueue', () => {
      this.unfinished += 1;
    });
    stream.on('test:start', ({ name, nesting }: TestEvent) => {
      this.open.splice(nesting, this.open.length, { name, failuresBefore: this.failures });
    });
    stream.on('test:pass', (event: TestEvent) => this.finished(event, 'passed'));
    stream.on('test:fail', (event: TestEvent) => this.finished(event, 'failed'));
    stream.on('test:plan', ({ nesting }: TestEvent) => {
      this.reachedEnd ||= nesting === 0;
    });
  }

  private finished({ name, nesting, skip, todo, expectFailure, details }: TestEvent, result: TestStatus): void {
    // A hook of the whole file is named after it.
    const isTest = details?.type !== 'suite' && name !== this.file;
    this.unfinished -= 1;
    this.reported += 1;
    if (details?.passed_on_attempt !== undefined) this.report({ type: 'incomplete', reason: REPLAYED });
    const marks = [skip, todo, result === 'passed' && (expectFailure ?? details?.passed_on_attempt)];
    const status = marks.some((mark) => mark !== undefined && mark !== false) ? 'skipped' : result;
    const titles = [...this.open.slice(0, nesting).map((parent) => parent.name), name];
    const message = status === 'failed' ? describeError(details?.error?.cause ?? details?.error) : undefined;
    // A suite is listed only for a failure of its own, such as a hook's.
    const hasFailedTest = details?.type === 'suite' && this.failures > (this.open[nesting]?.failuresBefore ?? 0);
    if (isTest) this.report({ type: 'test', file: this.file, titles, status, message });
    else if (status === 'failed' && !hasFailedTest) this.report({ type: 'fault', file: this.file, titles, message });
    if (status === 'failed') this.failures += 1;
  }

  private end(code: number): void {
    const { file, report, uncaught } = this;
    const script = { file, titles: [basename(file)] };
    if (code !== 0 && this.reported === 0 && uncaught !== undefined && !uncaught.startsWith('AssertionError')) {
      report({ type: 'unloaded', file, message: uncaught });
    } else if (this.unfinished > 0 && !this.reachedEnd) {
      report({ type: 'incomplete', reason: `${file} exited with code ${code} before its tests had finished.` });
    } else if (code !== 0 && this.failures === 0) {
      const message = uncaught ?? `The file exited with code ${code}.`;
      report(
        this.reported > 0 ? { type: 'fault', file, message } : { type: 'test', ...script, status: 'failed', message },
      );
    } else if (this.reported === 0) {
      // As node:test counts it: a script that ends well is one test.
      report({ type: 'test', ...script, status: 'passed' });
    }
    report({ type: 'end' });
  }
}

/** A test, or a suite, is entered for as long as it runs and nothing inside it does. */
function traceTests(stream: EventEmitter, file: string, tracer: Tracer): void {
  let running: string[][] = [];
  const enter = (): void => {
    const isInnermost = (outer: string[]): boolean =>
      !running.some((titles) => titles.length > outer.length && outer.every((title, at) => titles[at] === title));
    const places = running.filter(isInnermost).map((titles) => ({ file, titles }));
    tracer.enter(...(places.length > 0 ? places : [{ file, titles: [] }]));
  };
  stream.on('test:dequeue', ({ name, nesting }: TestEvent) => {
    running.push([...(running.findLast((titles) => titles.length === nesting) ?? []), name]);
    enter();
  });
  stream.on('test:complete', ({ name, nesting }: TestEvent) => {
    const ended = running.find((titles) => titles.length === nesting + 1 && titles.at(-1) === name);
    running = running.filter((titles) => titles !== ended);
    enter();
  });
}
