import { existsSync, realpathSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { findFiles } from '../../project/find-files.ts';
import { expandedSteps, stepsIn } from '../../project/shell/steps.ts';
import type { Check } from '../../protocol/plan.ts';
import { orUndefined } from '../../support/errors.ts';
import { discard } from '../../support/folders.ts';
import { type LineCoverage, lineRateOf } from '../coverage/changed-lines.ts';
import type { Watch } from '../coverage/reach.ts';
import { readCoverage } from '../coverage/read-coverage.ts';
import { readJunit } from '../test-runners/junit.ts';
import { installObservers, newObserverFolder } from '../test-runners/observing/install.ts';
import { type Itemised, nothingItemised, readReports } from '../test-runners/observing/read-reports.ts';
import type { ObserverSettings, Standby } from '../test-runners/observing/report.ts';
import { watchSignsOfLife } from '../test-runners/observing/signs-of-life.ts';
import { readTraces } from '../test-runners/tracing/traces.ts';
import { type CheckRun, failuresIn } from './check-run.ts';
import { lastLinesOf, readDiagnostics, readErrorsInAll } from './diagnostics.ts';
import { checkEnvironment, execute } from './execute.ts';
import { type Attempt, type Manner, withFallBacks } from './fall-back.ts';
import { mayHaveRunUnseen } from './runner-calls.ts';
import { Stabiliser } from './stable-results.ts';
import { wholeRun } from './task-runners/whole-run.ts';
import { type EndedCheck, judgeCheck } from './verdict.ts';
import type { WarmRunner } from './warm-runner.ts';

export interface CheckRequest {
  check: Check;
  /** The project's root, or a scratch copy of it. */
  root: string;
  logFile: string;
  signal: AbortSignal;
  /** Only these test files, from the root, where the runner allows; else the whole. */
  files?: string[];
  /** Whether to read the coverage that the project itself takes. */
  coverage: boolean;
  /** The statements of which to tell what tests ran them. */
  watch?: Watch;
  /** Set in the command's environment, over those of this process. */
  variables?: NodeJS.ProcessEnv;
  /** How long a runner may take to show life, before it is tried unobserved. */
  patienceMs?: number;
  /** Called while it runs, once a passing test has been reported. */
  onTestPassed?: () => void;
  haste?: Haste;
}

/** For one of many throw-away runs of a check that is known to work. It is made once, however it ends. */
export interface Haste {
  isObserved: boolean;
  within: readonly string[];
  /** Asked many times a second. True stops it. */
  stops: (hasFailedTest: () => boolean) => boolean;
  /** For a command whose test runner may stay on. */
  warm?: { runner: WarmRunner; standby: Standby };
}

/** Runs one check and says what happened, test by test where it can. Rejects only when aborted. */
export async function runCheck(request: CheckRequest): Promise<CheckRun> {
  const { haste } = request;
  const run = haste ? (await attempt(request, haste)).run : await withFallBacks(request, attempt);
  // A run that was cut off says nothing about the tree, and must not be stored as if it did.
  request.signal.throwIfAborted();
  return { ...run, log: basename(request.logFile) };
}

async function attempt(request: CheckRequest, manner: Manner): Promise<Attempt> {
  const root = existsSync(request.root) ? realpathSync(request.root) : resolve(request.root);
  const settings: ObserverSettings = {
    folder: newObserverFolder(),
    root,
    files: request.files?.length ? request.files.map((file) => resolve(root, file)) : null,
    coverage: request.coverage && request.check.coverage === undefined,
    watch: request.watch,
    standby: request.haste?.warm?.standby,
  };
  return observe(request, settings, manner).finally(() => discard(settings.folder));
}

async function observe(request: CheckRequest, settings: ObserverSettings, manner: Manner): Promise<Attempt> {
  const { check, logFile, signal, haste } = request;
  const { timeoutMs } = check;
  const { root, files } = settings;
  const folder = resolve(root, check.cwd);
  const steps = expandedSteps(check.run, folder);
  const inherited = checkEnvironment({ ...process.env, ...request.variables });
  const { run, junit, env: plain } = wholeRun(check, steps, settings, inherited);
  const env = junit === undefined && manner.isObserved ? installObservers(settings, plain) : plain;
  const freshReports = watchFiles(folder, junit);
  const freshCoverage = watchFiles(folder, request.coverage ? check.coverage : undefined);

  const givesUp = manner.givesUp ?? watchRunners(request, settings, manner);
  const hasFailedTest = (): boolean => readReports(settings.folder).tests.some(({ status }) => status === 'failed');
  const hasty = haste && { isHasty: true, within: haste.within, givesUp: () => haste.stops(hasFailedTest) };
  const command = { run, folder, env, timeoutMs, logFile, signal, givesUp, ...hasty };
  const execution = await (haste?.warm ? haste.warm.runner.execute(command, settings) : execute(command));
  const { output, givenUpAt } = execution;

  const itemised = junit === undefined ? readReports(settings.folder) : fromJunit(junit, freshReports(), folder);
  // A test runner among these is expected to report, so one that could not is left out.
  const expanded = manner.isObserved ? steps.filter((step) => !mayHaveRunUnseen(step, output, itemised.runs)) : [];
  const written = [...stepsIn(check.run), ...steps];
  const ended = { execution, itemised, written, expanded, timeoutMs, folder, files };
  const coverageFiles = [...itemised.coverage, ...freshCoverage().map((file) => ({ file, base: folder }))];
  const watch = itemised.runs.length > 0 && junit === undefined ? settings.watch : undefined;
  const traces = readTraces(settings.folder);
  const reach = watch && new Stabiliser(root).reach(watch.points, traces);
  const takesCoverage = traces.some((entry) => 'takesCoverage' in entry) || undefined;
  return {
    run: { ...readRun(request, ended, root, readCoverage(coverageFiles, root)), reach, takesCoverage },
    output,
    givenUpAt,
  };
}

function readRun(request: CheckRequest, ended: EndedCheck, root: string, coverage: LineCoverage | null): CheckRun {
  const { execution, itemised } = ended;
  const { exitCode, durationMs, output } = execution;
  const { outcome, detail, incomplete } = judgeCheck(ended);
  const stable = new Stabiliser(root);
  const isItemised = itemised.runs.length > 0 && (outcome !== 'cannot_start' || itemised.tests.length > 0);
  const tests = isItemised || outcome === 'no_tests' ? stable.tests(itemised.tests) : null;
  const unloaded = unloadedFiles(itemised, output, stable);
  return {
    check: request.check,
    outcome,
    exitCode,
    durationMs,
    detail,
    tests,
    unloaded,
    incomplete: incomplete && stable.text(incomplete),
    coverage,
    lastLines: lastLinesOf(output, [...unloaded, ...failuresIn({ tests })][0]),
    flaky: [],
    whole: !itemised.narrowed,
    diagnostics:
      outcome === 'failed' ? readDiagnostics(output, { root: request.root, cwd: request.check.cwd }, tests) : [],
    errorsInAll: readErrorsInAll(output),
    lineRate: lineRateOf(coverage ?? {}),
  };
}

function watchRunners({ onTestPassed }: CheckRequest, settings: ObserverSettings, manner: Manner): Manner['givesUp'] {
  const waitedMs = watchSignsOfLife(settings);
  let awaitsPass = onTestPassed !== undefined;
  return ({ elapsedMs }) => {
    if (awaitsPass && readReports(settings.folder).tests.some(({ status }) => status === 'passed')) {
      awaitsPass = false;
      onTestPassed?.();
    }
    return waitedMs(elapsedMs) > (manner.patienceMs ?? Number.POSITIVE_INFINITY);
  };
}

function fromJunit(pattern: string, fresh: string[], folder: string): Itemised {
  if (fresh.length > 0) return readJunit(fresh, folder);
  const gap = `The command wrote no report at ${pattern}. One from an earlier run is not read.`;
  return { ...nothingItemised(), gaps: [gap] };
}

function unloadedFiles({ unloaded }: Itemised, output: string, stable: Stabiliser): CheckRun['unloaded'] {
  // Mocha tells the cause only to its output.
  const printed = output.slice(Math.max(0, output.search(/^.*\b\w*Error\b/m)));
  const byFile = new Map(unloaded.map(({ file, message }) => [stable.path(file), stable.message(message || printed)]));
  return [...byFile.keys()].sort().map((file) => ({ file, message: byFile.get(file) ?? '' }));
}

/**
 * Notes the files that a pattern names now. The function that it returns lists those that have been written since.
 * Nothing is deleted, and no clock is trusted.
 */
function watchFiles(folder: string, pattern: string | undefined): () => string[] {
  const list = (): string[] => (pattern === undefined ? [] : findFiles(folder, pattern));
  const before = new Map(list().map((file) => [file, stampOf(file)]));
  return () => list().filter((file) => ![undefined, before.get(file)].includes(stampOf(file)));
}

function stampOf(file: string): string | undefined {
  const stats = orUndefined(() => statSync(file, { bigint: true }));
  return stats && `${stats.ino} ${stats.size} ${stats.ctimeNs}`;
}
