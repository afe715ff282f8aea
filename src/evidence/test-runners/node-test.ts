import type { EventEmitter } from 'node:events';
import { existsSync, mkdirSync, writeFileSync } from 'node:fs';
import { Session } from 'node:inspector';
import { basename, join, resolve } from 'node:path';
import { pathToFileURL } from 'node:url';
import type { TestStatus } from '../../protocol/evidence.ts';
import { claimProcess, onFirstEmitter, promiseSignOfLife } from './observing/in-process.ts';
import { coveragePath, describeError, type ObserverSettings, openReport, type Reporter } from './observing/report.ts';

interface TestEvent {
  name: string;
  nesting: number;
  file?: string;
  skip?: string | boolean;
  todo?: string | boolean;
  details?: { type?: string; error?: { failureType?: string; cause?: unknown } };
}

/**
 * Observes each test file from inside its own process. That works the same under `node --test`, under `run()` and
 * for a file that is run directly; and newer versions of Node preload nothing into the `--test` process itself.
 */
export function observeNodeTest(settings: ObserverSettings): void {
  const file = process.argv[1] ?? '';
  const isChild = process.env.NODE_TEST_CONTEXT !== undefined && claimProcess();
  let testFile = isChild ? new TestFile(file, openReport(settings, 'node:test', String(process.ppid))) : undefined;
  if (testFile) prepareChild(testFile, settings);

  onFirstEmitter(
    (emitter) => emitter.constructor.name === 'TestsStream',
    (stream) => {
      if (testFile) return testFile.listen(stream);
      stream.once('test:enqueue', (first: TestEvent) => {
        if (standsForFile(first) || !claimProcess()) return;
        testFile = new TestFile(file, openReport(settings, 'node:test'));
        testFile.listen(stream);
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
  if (!settings.coverage) return;
  const showLife = promiseSignOfLife(settings);
  try {
    recordV8Coverage(settings, report);
  } finally {
    showLife();
  }
}

/** The tests of a process that only starts others are files. */
function standsForFile({ name, file }: TestEvent): boolean {
  return file === undefined ? existsSync(name) : resolve(name) === file;
}

class TestFile {
  readonly file: string;
  readonly report: Reporter;
  unfinished = 0;
  private readonly open: { name: string; failuresBefore: number }[] = [];
  private reported = 0;
  private failures = 0;
  private reachedEnd = false;
  private uncaught?: string;

  constructor(file: string, report: Reporter) {
    this.file = file;
    this.report = report;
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

  private finished({ name, nesting, skip, todo, details }: TestEvent, result: TestStatus): void {
    this.unfinished -= 1;
    this.reported += 1;
    const status = [skip, todo].some((mark) => mark !== undefined && mark !== false) ? 'skipped' : result;
    // A suite is no test. It is listed only for a failure of its own, such as a hook's.
    const hasFailedTest = this.failures > (this.open[nesting]?.failuresBefore ?? 0);
    if (details?.type === 'suite' && (status !== 'failed' || hasFailedTest)) return;

    const titles = [...this.open.slice(0, nesting).map((parent) => parent.name), name];
    const message = status === 'failed' ? describeError(details?.error?.cause ?? details?.error) : undefined;
    if (status === 'failed') this.failures += 1;
    this.report({ type: 'test', file: this.file, titles, status, message });
  }

  private end(code: number): void {
    const { file, report, uncaught } = this;
    const titles = [basename(file)];
    if (code !== 0 && this.reported === 0 && uncaught !== undefined && !uncaught.startsWith('AssertionError')) {
      report({ type: 'unloaded', file, message: uncaught });
    } else if (this.unfinished > 0 && !this.reachedEnd) {
      report({ type: 'incomplete', reason: `${file} exited with code ${code} before its tests had finished.` });
    } else if (code !== 0 && this.failures === 0) {
      const message = uncaught ?? `The file exited with code ${code}.`;
      report({ type: 'test', file, titles, status: 'failed', message });
    } else if (this.reported === 0) {
      // As node:test counts it: a script that ends well is one test.
      report({ type: 'test', file, titles, status: 'passed' });
    }
    report({ type: 'end' });
  }
}

/** Takes V8's own counts for this process and for the Node processes that it starts, as node:test's coverage does. */
function recordV8Coverage(settings: ObserverSettings, report: Reporter): void {
  // Reading the counts resets them, which would spoil the project's own coverage.
  if (process.env.NODE_V8_COVERAGE) return;
  const folder = coveragePath(settings);
  const project = pathToFileURL(settings.root).href;
  const write = writeFileSync;
  mkdirSync(folder);
  process.env.NODE_V8_COVERAGE = folder;
  report({ type: 'coverage', file: folder, base: settings.root, added: true });

  const session = new Session();
  session.connect();
  session.post('Profiler.enable');
  session.post('Profiler.startPreciseCoverage', { callCount: true, detailed: true });
  process.on('exit', () => {
    session.post('Profiler.takePreciseCoverage', (error, taken) => {
      if (error) return;
      const result = taken.result.filter(({ url }) => url.startsWith(project));
      write(join(folder, 'own.json'), JSON.stringify({ result }));
    });
  });
}
