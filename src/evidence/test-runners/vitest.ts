import { writeFileSync } from 'node:fs';
import Module from 'node:module';
import { basename, dirname, join } from 'node:path';
import type { TestStatus } from '../../protocol/evidence.ts';
import { claimProcess, intercept, onFirstResolved, promiseSignOfLife, workerPreload } from './observing/in-process.ts';
import {
  describeError,
  lcovReporter,
  type ObserverSettings,
  openReport,
  type Reporter,
  type Standby,
  skipsOwnCoverage,
} from './observing/report.ts';
import { nextRun } from './observing/standby.ts';
import type { Place } from './tracing/traces.ts';
import { mayTrace, tracerFor } from './tracing/v8.ts';

const PROGRAM = /[\\/](\.bin[\\/]vitest|vitest[\\/]vitest\.mjs)$/;
const NX_EXECUTOR = /[\\/]nx[\\/].*run-executor\.js$/;
const RUNS_NO_TESTS = new Set(['bench', 'list', 'init', '--version', '-v', '--help', '-h']);
const STATUSES: Record<string, TestStatus> = { pass: 'passed', fail: 'failed', skip: 'skipped', todo: 'skipped' };

interface Task {
  name: string;
  mode: string;
  tasks?: Task[];
  suite?: Task;
  /** Set for a whole file. */
  filepath?: string;
  concurrent?: boolean;
  result?: { state: string; errors?: unknown[] };
}

interface Config {
  root: string;
  bail?: number;
  setupFiles: string[];
  globalSetup?: string[];
  testNamePattern?: RegExp;
  pool?: string;
  poolOptions?: Record<string, { isolate?: boolean } | undefined>;
  isolate?: boolean;
  inspector?: object;
  browser?: { enabled?: boolean };
  passWithNoTests?: boolean;
  dangerouslyIgnoreUnhandledErrors?: boolean;
  coverage: { enabled: boolean; provider?: string; reportsDirectory: string; reporter: unknown[] };
}

/** What is used of the object that `createVitest` gives, in versions 1 to 5. */
interface Vitest {
  config: Config;
  projects: { config: Config }[];
  reporters: unknown[];
  configOverride: Pick<Config, 'testNamePattern'>;
  state: {
    getFiles(): (Task & { filepath: string; projectName?: string })[];
    filesMap: Map<string, unknown>;
    idMap: Map<string, unknown>;
  };
  start: (filters?: string[]) => Promise<unknown>;
  /** From version 3. */
  invalidateFile?: (file: string) => void;
}

/** The run that is being reported on. A Vitest that stays has one after another. */
interface Round {
  report: Reporter;
  hasEnded: boolean;
}

/**
 * Joins Vitest after it has read the project's config, and before it starts. A `--reporter` flag would displace the
 * project's own reporters, and no flag adds a plugin.
 */
export function observeVitest(settings: ObserverSettings): void {
  const args = process.argv.slice(2);
  const program = process.argv[1] ?? '';
  if (PROGRAM.test(program) && !args.some((arg) => RUNS_NO_TESTS.has(arg))) joinVitest(settings);
  if (!NX_EXECUTOR.test(program)) return;

  // One program runs all of Nx's executors. Only the module that it loads tells that this one will start Vitest.
  intercept(Module, '_load', (load, [request]) => {
    if (/vitest\.impl(\.js)?$/.test(String(request))) joinVitest(settings);
    return load();
  });
}

function joinVitest(settings: ObserverSettings): void {
  if (!claimProcess()) return;
  const round: Round = { report: openReport(settings, 'vitest'), hasEnded: false };
  const showLife = promiseSignOfLife(settings);
  onFirstResolved(isVitest, (vitest) => {
    vitest.reporters.push(reporterFor(vitest, round, showLife));
    for (const { config } of [vitest, ...vitest.projects]) config.bail = 0;
    const { coverage, root } = vitest.config;
    if (skipsOwnCoverage(settings)) coverage.enabled = false;
    if (settings.coverage && coverage.enabled)
      coverage.reporter.push(lcovReporter(settings, root, coverage.reportsDirectory, round.report));
    addTracing(vitest, settings);
    if (settings.files || settings.standby) steer(vitest, settings, round);
  });
}

function isVitest(value: object): value is Vitest {
  return ['reporters', 'projects', 'state', 'start'].every((key) => key in value);
}

function steer(vitest: Vitest, first: ObserverSettings, round: Round): void {
  const start = vitest.start.bind(vitest);
  const run = async (own: string[] | undefined, settings: ObserverSettings): Promise<unknown> => {
    const { files, standby } = settings;
    // Filters widen each other, so ours can be added only where there are none.
    const isNarrowed = files !== null && !own?.length;
    if (isNarrowed) {
      round.report({ type: 'narrowed' });
      vitest.config.passWithNoTests = true;
    }
    if (standby) prepare(vitest, standby);
    const result = await start(isNarrowed ? files : own);
    if (!standby || !canStay(vitest)) return result;
    const next = await nextRun(settings, standby, Number(process.exitCode ?? 0));
    process.exitCode = undefined;
    Object.assign(round, { report: openReport(next, 'vitest'), hasEnded: false });
    return run(own, next);
  };
  vitest.start = (filters) => run(filters, first);
}

/** Only where every file gets a new worker, and nothing that was set up once can have been used up. */
function canStay({ invalidateFile, config: own, projects }: Vitest): boolean {
  const isFresh = ({ pool = '', poolOptions, isolate, browser, globalSetup }: Config): boolean =>
    /^(forks|threads)$/.test(pool) &&
    (poolOptions?.[pool]?.isolate ?? isolate) !== false &&
    !browser?.enabled &&
    !globalSetup?.length;
  return invalidateFile !== undefined && [own, ...projects.map(({ config }) => config)].every(isFresh);
}

function prepare(vitest: Vitest, { changed, titles, stopsAtFailure }: Standby): void {
  for (const file of changed) vitest.invalidateFile?.(file);
  vitest.state.filesMap.clear();
  vitest.state.idMap.clear();
  for (const { config } of [vitest, ...vitest.projects]) config.bail = Number(stopsAtFailure);
  if (!vitest.config.testNamePattern) vitest.configOverride.testNamePattern = titles ? new RegExp(titles) : undefined;
}

function addTracing({ config: own, projects }: Vitest, settings: ObserverSettings): void {
  const { coverage } = own;
  if (!mayTrace(settings, coverage.enabled && coverage.provider !== 'istanbul')) return;
  // From Vitest 5 on, a script has its source map only for a debugger.
  for (const config of [own, ...projects.map((project) => project.config)])
    config.inspector = { ...config.inspector, openInMainProcess: true };
  const preload = workerPreload(settings, 'vitest');
  const text = `import { createRequire } from 'node:module';
createRequire(${JSON.stringify(preload)})(${JSON.stringify(preload)})(globalThis.__vitest_worker__);\n`;
  for (const { config } of projects.filter((project) => !project.config.browser?.enabled)) {
    // Among packages it is left to Node, which loads it once in a worker. That is too seldom where workers are reused.
    const file = join(config.isolate === false ? settings.folder : dirname(preload), `set-up-${process.pid}.mjs`);
    writeFileSync(file, text);
    config.setupFiles = [file, ...config.setupFiles];
  }
}

/** In a worker. Vitest notes there each test and suite that it turns to. */
export function traceVitest(settings: ObserverSettings, worker: { current?: Task; filepath: string }): void {
  const tracer = tracerFor(settings);
  let { current } = worker;
  let running: Task[] = [];
  const titlesOf = (task?: Task): string[] =>
    task?.name && !task.filepath ? [...titlesOf(task.suite), task.name] : [];
  const placeOf = (task?: Task): Place => ({ file: worker.filepath, titles: titlesOf(task) });
  const set = (task: Task | undefined): void => {
    current = task;
    running = running.filter(({ concurrent, result }) => concurrent && (result?.state ?? 'run') === 'run');
    if (task && !task.tasks) running.push(task);
    const isLoading = task?.filepath !== undefined && task.tasks?.length === 0;
    tracer?.enter(...(isLoading ? [] : (running.length > 0 ? running : [task]).map(placeOf)));
    // The file may have ended, and its worker with it.
    if (task === undefined) tracer?.flush();
  };
  tracer?.enter();
  Object.defineProperty(worker, 'current', { get: () => current, set, enumerable: true, configurable: true });
}

function reporterFor(vitest: Vitest, round: Round, showLife: () => void): unknown {
  const end = (_files?: unknown, errors: unknown[] = []): void => {
    if (round.hasEnded) return;
    round.hasEnded = true;
    showLife();
    reportRun(vitest, errors, round.report);
    round.report({ type: 'end' });
  };
  // With no test to run, older versions exit without a word to their reporters.
  process.on('exit', (code) => code === 0 && end());
  // Of each pair the first is called up to Vitest 3, and the second from Vitest 3 on.
  return { onPathsCollected: showLife, onTestRunStart: showLife, onFinished: end, onTestRunEnd: end };
}

function reportRun({ state, config }: Vitest, errors: unknown[], report: Reporter): void {
  let unfinished = 0;
  for (const { filepath: file, projectName: variant, ...whole } of state.getFiles()) {
    const visit = (task: Task, titles: string[]): void => {
      const result = task.result?.state ?? task.mode;
      const message = task.result?.errors?.map(describeError).join('\n');
      for (const child of task.tasks ?? []) visit(child, [...titles, child.name]);

      const status = STATUSES[result];
      if (status === undefined) unfinished += 1;
      else if (!task.tasks) report({ type: 'test', file, titles, status, message, variant });
      // A suite is listed only for a failure of its own, such as a hook's.
      else if (status === 'failed' && message)
        report({ type: 'fault', file, titles: task === whole ? [basename(file)] : titles, message, variant });
    };
    const [loadError] = whole.tasks?.length ? [] : (whole.result?.errors ?? []);
    if (loadError) report({ type: 'unloaded', file, message: describeError(loadError) });
    else visit(whole, []);
  }

  for (const error of config.dangerouslyIgnoreUnhandledErrors ? [] : errors) {
    const file = (error as { VITEST_TEST_PATH?: string } | null)?.VITEST_TEST_PATH ?? '(vitest)';
    report({ type: 'fault', file, titles: ['(unhandled error)'], message: describeError(error) });
  }
  if (unfinished > 0) report({ type: 'incomplete', reason: 'Vitest ended before all of its tests had finished.' });
}
