import Module from 'node:module';
import type { TestStatus } from '../../protocol/evidence.ts';
import {
  claimProcess,
  intercept,
  moduleFor,
  preloadInWorkers,
  promiseSignOfLife,
  workerPreload,
} from './observing/in-process.ts';
import {
  lcovReporter,
  type ObserverSettings,
  openReport,
  type Reporter,
  skipsOwnCoverage,
} from './observing/report.ts';
import { nextRun } from './observing/standby.ts';
import { mayTrace, tracerFor } from './tracing/v8.ts';

interface GlobalConfig {
  reporters?: unknown[];
  filter?: string;
  collectCoverage: boolean;
  coverageDirectory: string;
  coverageReporters: unknown[];
  [option: string]: unknown;
}

type ReadConfigs = (...args: unknown[]) => Promise<{ globalConfig: GlobalConfig }>;

interface Core {
  runCLI: (...args: unknown[]) => Promise<{ results: { success: boolean } }>;
}

/** Set between two runs of a Jest that stays. */
type Upcoming = { settings?: ObserverSettings };

interface FileResult {
  testFilePath: string;
  displayName?: { name: string };
  testExecError?: unknown;
  failureMessage?: string | null;
  testResults: { ancestorTitles: string[]; title: string; status: string; failureMessages: string[] }[];
}

interface Block {
  name: string;
  parent?: Block;
}

interface CircusEvent {
  name: string;
  test?: Block;
  describeBlock?: Block;
}

interface Environment {
  handleTestEvent?: (event: CircusEvent, state: unknown) => unknown;
}

const CIRCUS = /jest-circus[\\/](build[\\/])?runner\.js$/;

const STATUSES: Record<string, TestStatus> = { passed: 'passed', failed: 'failed' };

/**
 * Adds a reporter to the config once Jest has read it. A flag would replace the project's reporters, and would miss
 * the tools that start Jest themselves, such as react-scripts.
 */
export function observeJest(first: ObserverSettings): void {
  const upcoming: Upcoming = {};
  intercept(Module, '_load', (load, [request]) => {
    const exported = load();
    if (request === '@jest/core' && first.standby) return staying(exported as Core, first, upcoming);
    if (request !== 'jest-config') return exported;
    const original = exported as { readConfigs: ReadConfigs };
    const readConfigs: ReadConfigs = async (...args) => {
      const settings = claimProcess() ? first : upcoming.settings;
      upcoming.settings = undefined;
      const read = await original.readConfigs(...args);
      if (settings === undefined) return read;
      setImmediate(promiseSignOfLife(settings));
      return { ...read, globalConfig: observed(read.globalConfig, settings) };
    };
    return Object.defineProperty({ ...original, readConfigs }, '__esModule', { value: true });
  });
}

/** Tests may run in this very process, so it stays only while they leave no server or connection open. */
function staying(core: Core, first: ObserverSettings, upcoming: Upcoming): Core {
  const hasSockets = (): boolean => process.getActiveResourcesInfo().some((kind) => /TCP|UDP/.test(kind));
  async function runCLI(...args: unknown[]): ReturnType<Core['runCLI']> {
    for (let settings = first; ; upcoming.settings = settings) {
      const ran = await core.runCLI(...args);
      if (!settings.standby || hasSockets()) return ran;
      settings = await nextRun(settings, settings.standby, Number(!ran.results.success));
    }
  }
  return { ...core, runCLI };
}

function observed(own: GlobalConfig, settings: ObserverSettings): GlobalConfig {
  const report = openReport(settings, 'jest');
  const ours = moduleFor(settings, 'jest-reporter', () => reporterFor(settings, report));
  const reporters = [...(own.reporters ?? [['default', {}]]), [ours, {}]];
  const config: GlobalConfig = { ...own, reporters, bail: 0 };

  const { files } = settings;
  if (files && !own.filter) {
    report({ type: 'narrowed' });
    config.filter = moduleFor(settings, 'jest-filter', () => filterFor(files));
    config.passWithNoTests = true;
  }
  if (settings.standby) config.testNamePattern ??= settings.standby.titles;
  if (skipsOwnCoverage(settings)) config.collectCoverage = false;
  if (mayTrace(settings, config.collectCoverage && config.coverageProvider === 'v8')) {
    traceJest(settings);
    preloadInWorkers(/jest-worker[\\/].*processChild\.js$/, workerPreload(settings, 'jest'));
  }
  if (settings.coverage && config.collectCoverage)
    config.coverageReporters = [
      ...own.coverageReporters,
      lcovReporter(settings, process.cwd(), own.coverageDirectory, report),
    ];
  return Object.freeze(config);
}

/** Stands before the function that runs a test file. A change to the config would empty Jest's cache of compiled files. */
export function traceJest(settings: ObserverSettings): void {
  intercept(Module, '_load', (load, [request]) => {
    const exported = load();
    if (!CIRCUS.test(String(request))) return exported;
    const tracer = tracerFor(settings);
    const traced = { __esModule: true, default: (exported as { default?: unknown }).default ?? exported };
    intercept(traced, 'default', async (run, [, , environment, , file]) => {
      listenTo(environment as Environment, (blocks) =>
        tracer?.enter(...blocks.map((block) => ({ file: String(file), titles: titlesOf(block) }))),
      );
      try {
        return await run();
      } finally {
        tracer?.enter();
        tracer?.forgetScripts();
      }
    });
    return traced;
  });
}

function listenTo(environment: Environment, enter: (blocks: Block[]) => void): void {
  const own = environment.handleTestEvent?.bind(environment);
  const running = new Set<Block>();
  environment.handleTestEvent = (event, state) => {
    const { name, test, describeBlock } = event;
    const suite = name === 'run_describe_start' ? describeBlock : (describeBlock ?? test)?.parent;
    if (test && name === 'test_start') running.add(test);
    else if (test && /^test_(done|skip|todo)$/.test(name)) running.delete(test);
    else if (!name.startsWith('run_describe_')) return own?.(event, state);
    if (suite) enter(running.size > 0 ? [...running] : [suite]);
    return own?.(event, state);
  };
}

/** The outermost block stands for the file. */
function titlesOf({ name, parent }: Block): string[] {
  return parent ? [...titlesOf(parent), name] : [];
}

function filterFor(files: string[]): (paths: string[]) => { filtered: unknown[] } {
  // Jest 30 wants paths, and earlier versions objects. Each ignores the other's.
  return (paths) => ({ filtered: paths.filter((path) => files.includes(path)).flatMap((test) => [test, { test }]) });
}

function reporterFor(settings: ObserverSettings, report: Reporter): unknown {
  let started = false;
  let filesSeen = 0;
  // With no test to run, Jest exits without a word to its reporters.
  process.on('exit', (code) => code === 0 && !started && report({ type: 'end' }));

  return class {
    // Jest makes its reporters after the global set-up, which may take long.
    private readonly showLife = promiseSignOfLife(settings);

    onRunStart(): void {
      started = true;
      this.showLife();
    }

    onTestResult(_test: unknown, result: FileResult): void {
      filesSeen += 1;
      reportFile(result, report);
    }

    onRunComplete(_contexts: unknown, { numTotalTestSuites }: { numTotalTestSuites: number }): void {
      if (filesSeen < numTotalTestSuites) {
        report({ type: 'incomplete', reason: `Jest stopped after ${filesSeen} of ${numTotalTestSuites} test files.` });
      }
      report({ type: 'end' });
    }
  };
}

function reportFile(result: FileResult, report: Reporter): void {
  const { testFilePath: file, testResults } = result;
  const variant = result.displayName?.name;
  for (const { ancestorTitles, title, status, failureMessages } of testResults) {
    const titles = [...ancestorTitles, title];
    report({ type: 'test', file, titles, status: STATUSES[status] ?? 'skipped', message: failureMessages[0], variant });
  }
  if (!result.testExecError) return;
  const message = (result.failureMessage ?? '').replace(/^[^]*?Test suite failed to run/, '');
  if (testResults.length === 0) report({ type: 'unloaded', file, message });
  else report({ type: 'fault', file, message, variant });
}
