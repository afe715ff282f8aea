import { realpathSync } from 'node:fs';
import { basename, join } from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import { count } from '../../support/text.ts';
import { claimProcess, intercept, promiseSignOfLife, workerPreload } from './observing/in-process.ts';
import { describeError, type ObserverSettings, openReport, type Reporter } from './observing/report.ts';
import type { Place } from './tracing/traces.ts';
import { mayTrace, tracerFor } from './tracing/v8.ts';

const PROGRAM = /[\\/](\.bin[\\/]ava|ava[\\/]entrypoints[\\/]cli\.m?js)$/;

interface Comparison {
  label?: string;
  formatted?: string;
}

interface Change {
  type: string;
  testFile?: string;
  title?: string;
  skip?: boolean;
  todo?: boolean;
  knownFailing?: boolean;
  // The values that an assertion compared are `values` up to AVA 5.
  err?: { formattedDetails?: Comparison[]; values?: Comparison[] };
}

interface Plan {
  files: string[];
  status: object;
}

/** A test or a hook. */
interface Step {
  title: string;
  metadata: { type: string };
  finishing?: boolean;
}

interface Api {
  options: { failFast?: boolean; nodeArguments?: string[] };
  on(event: 'run', listener: (event: Plan | { data: Plan }) => void): void;
  run: (this: Api, ...args: unknown[]) => Promise<unknown>;
}

/** AVA has one reporter at a time, so the object that runs its tests is listened to instead. */
export function observeAva(settings: ObserverSettings): void {
  const program = process.argv[1] ?? '';
  if (!PROGRAM.test(program) || !claimProcess()) return;
  const library = join(realpathSync(program), '../../lib');
  // AVA imports this module too, and reads its config before it uses it.
  withClass(join(library, 'api.js'), (prototype) => wrapRun(prototype as Api, settings, library));
}

function withClass(file: string, use: (prototype: object) => void): void {
  import(pathToFileURL(file).href)
    .then((module: { default: { prototype: object } }) => use(module.default.prototype))
    .catch(() => {});
}

function wrapRun(prototype: Api, settings: ObserverSettings, library: string): void {
  const { run } = prototype;
  prototype.run = async function (...args) {
    const report = openReport(settings, 'ava');
    const showLife = promiseSignOfLife(settings);
    const results = resultsFor(report);
    this.options.failFast = false;
    const tracing = mayTrace(settings) ? ['--require', workerPreload(settings, 'ava', library)] : [];
    this.options.nodeArguments = [...(this.options.nodeArguments ?? []), ...tracing];
    this.on('run', (event) => {
      const { files, status } = 'data' in event ? event.data : event;
      showLife();
      if (settings.files) narrow(files, settings.files, report);
      intercept(status, 'emitStateChange', (emit, [change]) => {
        results.note(change as Change);
        return emit();
      });
    });
    const status = await run.apply(this, args);
    results.end();
    return status;
  };
}

/** In a worker, which runs one file. */
export function traceAva(settings: ObserverSettings, library: string): void {
  const tracer = tracerFor(settings);
  const running = new Set<Step>();
  const trace = async (run: () => unknown, [given]: unknown[], runner: unknown): Promise<unknown> => {
    const file = (runner as { file: string }).file.replace(/^file:.*/, (url) => fileURLToPath(url));
    const places = (): Place[] =>
      [...running].map(({ title, metadata }) => ({ file, titles: metadata.type === 'test' ? [title] : [] }));
    const step = given as Step;
    running.add(step);
    tracer?.enter(...places());
    const result = run();
    // AVA starts all the tests of a file at once. One that awaits nothing has ended by now.
    if (step.finishing) running.delete(step);
    try {
      return await result;
    } finally {
      running.delete(step);
      tracer?.enter(...places());
    }
  };
  withClass(join(library, 'runner.js'), (prototype) => intercept(prototype, 'runSingle', trace));
}

function narrow(planned: string[], wanted: string[], report: Reporter): void {
  report({ type: 'narrowed' });
  planned.splice(0, planned.length, ...planned.filter((file) => wanted.includes(file)));
  if (planned.length > 0) return;
  report({ type: 'end' });
  process.exit(0);
}

function resultsFor(report: Reporter): { note: (change: Change) => void; end: () => void } {
  const loaded = new Set<string>();
  let pending = 0;
  return {
    note({ type, testFile: file = '(ava)', title = basename(file), err, ...marks }) {
      const titles = [title];
      const message = err && messageOf(err);
      if (type === 'selected-test') {
        loaded.add(file);
        if (marks.skip || marks.todo) report({ type: 'test', file, titles, status: 'skipped' });
        else pending += 1;
      } else if (type === 'test-passed' || type === 'test-failed') {
        pending -= 1;
        const status = type === 'test-failed' ? 'failed' : marks.knownFailing ? 'skipped' : 'passed';
        report({ type: 'test', file, titles, status, message });
      } else if (type === 'uncaught-exception' && !loaded.has(file)) {
        report({ type: 'unloaded', file, message: message ?? '' });
      } else if (message !== undefined) {
        report({ type: 'fault', file, titles, message });
      } else if (type === 'timeout' || type === 'process-exit') {
        report({ type: 'incomplete', reason: 'AVA timed out, or a test file called `process.exit`.' });
      }
    },
    end() {
      if (pending > 0) report({ type: 'incomplete', reason: `AVA left ${count(pending, 'test')} not run.` });
      report({ type: 'end' });
    },
  };
}

function messageOf(error: NonNullable<Change['err']>): string {
  const compared = error.formattedDetails ?? error.values ?? [];
  return [describeError(error), ...compared.flatMap(({ label, formatted }) => [label, formatted])].join('\n');
}
