import { existsSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import { expandedSteps, stepsIn } from '../../project/shell/steps.ts';
import type { CheckOutcome, TestResult } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { readCoverage } from '../coverage/formats/read-coverage.ts';
import { readJunit } from '../test-runners/junit.ts';
import { installObservers, newObserverFolder } from '../test-runners/observing/install.ts';
import { type Itemised, nothingItemised, readReports } from '../test-runners/observing/read-reports.ts';
import type { ObserverSettings } from '../test-runners/observing/report.ts';
import { watchSignsOfLife } from '../test-runners/observing/signs-of-life.ts';
import { checkEnvironment } from './check-environment.ts';
import { execute, type OutputProgress } from './execute.ts';
import { type Attempt, type Manner, withFallBacks } from './fall-back.ts';
import { watchFiles } from './fresh-files.ts';
import { mayHaveRunUnseen } from './runner-calls.ts';
import { Stabiliser } from './stable-results.ts';
import { wholeRun } from './task-runners/whole-run.ts';
import { type EndedCheck, judgeCheck } from './verdict.ts';

export interface CheckRequest {
  check: Check;
  /** The project's root, or a scratch copy of it. */
  root: string;
  logFile: string;
  signal: AbortSignal;
  /** Only these test files, from the root, where the runner allows; else the whole. */
  files?: string[];
  coverage: boolean;
  /** Set in the command's environment, over those of this process. */
  variables?: NodeJS.ProcessEnv;
  /** How long a runner may take to show life, before it is tried unobserved. */
  patienceMs?: number;
  /** Called while it runs, once a passing test has been reported. */
  onTestPassed?: () => void;
}

export interface CheckResult {
  outcome: CheckOutcome;
  exitCode: number | null;
  durationMs: number;
  /** Why it could not start, timed out, ran no test or had to go unobserved. */
  detail?: string;
  /** Those that were seen. */
  runners: string[];
  /** Null where the results are not itemised. */
  tests: TestResult[] | null;
  /** Files that did not import, parse or compile. */
  unloaded: { file: string; message: string }[];
  /** True when only `files` were run. */
  partial: boolean;
  /** Why the list of tests cannot be trusted to be whole. The outcome is then never `passed`. */
  incomplete?: string;
  /** The start and the end, without escape codes. */
  output: string;
  /** Hits by path from the root, then by line. */
  coverage: Map<string, Map<number, number>> | null;
}

/** Runs one check and says what happened, test by test where it can. Rejects only when aborted. */
export function runCheck(request: CheckRequest): Promise<CheckResult> {
  return withFallBacks(request, attempt);
}

async function attempt(request: CheckRequest, manner: Manner): Promise<Attempt> {
  const root = realPath(resolve(request.root));
  const settings: ObserverSettings = {
    folder: newObserverFolder(),
    root,
    files: request.files?.length ? request.files.map((file) => resolve(root, file)) : null,
    coverage: request.coverage && request.check.coverage === undefined,
  };
  try {
    return await observe(request, settings, manner);
  } finally {
    await rm(settings.folder, { recursive: true, force: true }).catch(() => {});
  }
}

async function observe(request: CheckRequest, settings: ObserverSettings, manner: Manner): Promise<Attempt> {
  const { check, logFile, signal, coverage } = request;
  const { timeoutMs } = check;
  const folder = resolve(settings.root, check.cwd);
  const inherited = checkEnvironment({ ...process.env, ...request.variables });
  const { run, junit, env: plain } = wholeRun(check, settings, inherited);
  const env = junit === undefined && manner.isObserved ? installObservers(settings, plain) : plain;
  const freshReports = watchFiles(folder, junit);
  const freshCoverage = watchFiles(folder, coverage ? check.coverage : undefined);

  const givesUp = manner.givesUp ?? watchRunners(request, settings, manner);
  const started = performance.now();
  const execution = await execute({ run, folder, env, timeoutMs, logFile, signal, givesUp });
  const durationMs = Math.round(performance.now() - started);

  const itemised = junit === undefined ? readReports(settings.folder) : fromJunit(junit, freshReports(), folder);
  const steps = stepsOf(check.run, folder, manner, execution.output, itemised);
  const { files } = settings;
  const { incomplete, ...verdict } = judgeCheck({ execution, itemised, timeoutMs, folder, files, ...steps });
  const isItemised = itemised.runs.length > 0 && (verdict.outcome !== 'cannot_start' || itemised.tests.length > 0);
  const coverageFiles = [...itemised.coverage, ...freshCoverage().map((file) => ({ file, base: folder }))];
  const stable = new Stabiliser(settings.root);

  const result: CheckResult = {
    ...verdict,
    ...(incomplete === undefined ? {} : { incomplete: stable.text(incomplete) }),
    exitCode: execution.exitCode,
    durationMs,
    runners: [...new Set(itemised.runs)],
    tests: isItemised || verdict.outcome === 'no_tests' ? stable.tests(itemised.tests) : null,
    unloaded: unloadedFiles(itemised, execution.output, stable),
    partial: itemised.narrowed,
    output: execution.output,
    coverage: readCoverage(coverageFiles, settings.root),
  };
  return { result, addedCoverage: itemised.coverage.some(({ added }) => added), givenUpAt: execution.givenUpAt };
}

/** A test runner among the `expanded` steps is expected to report, so one that could not is listed with the others. */
function stepsOf(
  run: string,
  folder: string,
  { isObserved }: Manner,
  output: string,
  { runs }: Itemised,
): Pick<EndedCheck, 'written' | 'expanded'> {
  const expanded = expandedSteps(run, folder);
  return {
    written: [...stepsIn(run), ...expanded],
    expanded: isObserved ? expanded.filter((step) => !mayHaveRunUnseen(step, output, runs)) : [],
  };
}

function watchRunners(
  { onTestPassed }: CheckRequest,
  settings: ObserverSettings,
  manner: Manner,
): (progress: OutputProgress) => boolean {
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
  return {
    ...nothingItemised(),
    gaps: [`The command wrote no report at ${pattern}. One from an earlier run is not read.`],
  };
}

function unloadedFiles({ unloaded }: Itemised, output: string, stable: Stabiliser): CheckResult['unloaded'] {
  // Mocha tells the cause only to its output.
  const printed = output.slice(Math.max(0, output.search(/^.*\b\w*Error\b/m)));
  const byFile = new Map(unloaded.map(({ file, message }) => [stable.path(file), stable.message(message || printed)]));
  return [...byFile.keys()].sort().map((file) => ({ file, message: byFile.get(file) ?? '' }));
}

function realPath(path: string): string {
  return existsSync(path) ? realpathSync(path) : path;
}
