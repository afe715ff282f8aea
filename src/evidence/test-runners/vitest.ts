import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import { claimProcess } from './observing/in-process.ts';
import { describeError, openReport, type Report, type Settings } from './observing/report.ts';
import { addCoverage, restoreReporters, type Task, type Vitest } from './vitest-config.ts';

const PROGRAM = /[\\/](\.bin[\\/]vitest|vitest[\\/]vitest\.mjs)$/;
const RUNS_NO_TESTS = new Set(['bench', 'list', 'init', '--version', '-v', '--help', '-h']);
const TAKES_A_VALUE = /^(-[crt]|--(config|root|dir|project|reporter|environment|pool|mode|exclude|maxWorkers|retry))$/;
const SHARED = 'neuralrelay.vitest';

export function observeVitest(settings: Settings): void {
  const args = process.argv.slice(2);
  if (!PROGRAM.test(process.argv[1] ?? '') || args.some((arg) => RUNS_NO_TESTS.has(arg)) || !claimProcess()) return;

  const report = openReport(settings, 'vitest');
  const namesReporter = args.some((arg) => /^--reporters?(=|$)/.test(arg));
  const ownArgs = args.includes('--') ? args.slice(0, args.indexOf('--')) : args;
  // Filters widen each other, so ours can be added only where there are none.
  const filters = ownArgs.some(isFilter) ? null : settings.files;

  const reporter = reporterFor(report, async (vitest) => {
    if (!namesReporter) await restoreReporters(vitest);
    if (filters) {
      report({ type: 'narrowed' });
      vitest.config.passWithNoTests = true;
      vitest.config.coverage.thresholds = undefined;
    }
    if (settings.coverage) await addCoverage(vitest, settings, report);
  });
  Object.defineProperty(globalThis, Symbol.for(SHARED), { value: reporter });
  // Anywhere else, Vite would want to load it itself, and may refuse a file outside the project.
  const file = join(settings.folder, 'node_modules', `vitest-reporter-${process.pid}.mjs`);
  writeFileSync(file, `export default globalThis[Symbol.for('${SHARED}')];\n`);

  const added = [...(namesReporter ? [] : ['--reporter=default']), `--reporter=${file}`, ...(filters ?? [])];
  process.argv.splice(2 + ownArgs.length, 0, ...added);
}

function isFilter(arg: string, index: number, args: string[]): boolean {
  return !arg.startsWith('-') && arg !== 'run' && !TAKES_A_VALUE.test(args[index - 1] ?? '');
}

function reporterFor(report: Report, prepare: (vitest: Vitest) => Promise<void>): unknown {
  let running: Vitest | undefined;
  let ended = false;
  const end = (_files?: unknown, errors: unknown[] = []): void => {
    if (ended || !running) return;
    ended = true;
    reportRun(running, errors, report);
    report({ type: 'end' });
  };
  // With no test to run, older versions exit without a word to their reporters.
  process.on('exit', (code) => code === 0 && end());

  return class {
    onInit(vitest: Vitest): Promise<void> {
      running = vitest;
      return prepare(vitest);
    }

    // The first is called up to Vitest 3, the second from Vitest 3 on.
    onFinished = end;
    onTestRunEnd = end;
  };
}

function reportRun({ state, config }: Vitest, errors: unknown[], report: Report): void {
  let failures = 0;
  let unfinished = 0;
  for (const { filepath: file, projectName: variant, ...whole } of state.getFiles()) {
    const visit = (task: Task, titles: string[]): void => {
      const result = task.result?.state ?? task.mode;
      const message = task.result?.errors?.map(describeError).join('\n');
      for (const child of task.tasks ?? []) visit(child, [...titles, child.name]);

      // A suite is listed only for a failure of its own, such as a hook's.
      if (result === 'fail' && (!task.tasks || message)) {
        failures += 1;
        const named = titles.length > 0 ? titles : [basename(file)];
        report({ type: 'test', file, titles: named, status: 'failed', message, variant });
      } else if (!['pass', 'fail', 'skip', 'todo'].includes(result)) {
        unfinished += 1;
      } else if (!task.tasks) {
        report({ type: 'test', file, titles, status: result === 'pass' ? 'passed' : 'skipped', variant });
      }
    };
    const [loadError] = whole.tasks?.length ? [] : (whole.result?.errors ?? []);
    if (loadError) report({ type: 'unloaded', file, message: describeError(loadError) });
    else visit(whole, []);
  }

  for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : errors) {
    const file = (error as { VITEST_TEST_PATH?: string } | null)?.VITEST_TEST_PATH ?? '(vitest)';
    report({ type: 'test', file, titles: ['(unhandled error)'], status: 'failed', message: describeError(error) });
  }
  if (config.bail && failures >= config.bail) {
    report({ type: 'incomplete', reason: 'Vitest stopped early, because of its `bail` option.' });
  } else if (unfinished > 0) {
    report({ type: 'incomplete', reason: 'Vitest ended before all of its tests had finished.' });
  }
}
