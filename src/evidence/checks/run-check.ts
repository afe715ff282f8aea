import { existsSync, realpathSync } from 'node:fs';
import { rm } from 'node:fs/promises';
import { resolve } from 'node:path';
import type { CheckOutcome, TestResult } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { readCoverage } from '../coverage/formats/read-coverage.ts';
import { readJunit } from '../test-runners/junit.ts';
import { installObservers, newObserverFolder } from '../test-runners/observing/install.ts';
import { type Itemised, nothingItemised, readReports } from '../test-runners/observing/read-reports.ts';
import type { Settings } from '../test-runners/observing/report.ts';
import { checkEnvironment } from './check-environment.ts';
import { execute } from './execute.ts';
import { watchFiles } from './fresh-files.ts';
import { Stabiliser } from './stable-results.ts';
import { expandedSteps, stepsIn } from './steps.ts';
import { wholeRun } from './task-runners/whole-run.ts';
import { verdictOf } from './verdict.ts';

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
}

export interface CheckResult {
  outcome: CheckOutcome;
  exitCode: number | null;
  durationMs: number;
  /** For `cannot_start` and `timed_out`, the cause. */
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
export async function runCheck(request: CheckRequest): Promise<CheckResult> {
  const first = await attempt(request, installObservers);
  if (!failsUnexplained(first.result)) return first.result;

  // What we added must never be what fails a check. First to go is the coverage that the project did not ask for.
  const plain = { ...request, coverage: false };
  const { result } = first.addedCoverage ? await attempt(plain, installObservers) : first;
  const diedAtStart = result.tests?.length === 0 && result.unloaded.length === 0 && result.exitCode !== 0;
  if (!failsUnexplained(result) || !diedAtStart || request.check.junit !== undefined) return result;

  // Then the observers, which a new version of a runner may not take. The check then goes by its exit code.
  const unobserved = await attempt(plain, (_settings, env) => env);
  return unobserved.result.outcome === 'passed' ? unobserved.result : result;
}

function failsUnexplained({ outcome, tests }: CheckResult): boolean {
  return outcome === 'failed' && !tests?.some(({ status }) => status === 'failed');
}

type Install = typeof installObservers;

interface Attempt {
  result: CheckResult;
  addedCoverage: boolean;
}

async function attempt(request: CheckRequest, install: Install): Promise<Attempt> {
  const root = realPath(resolve(request.root));
  const settings: Settings = {
    folder: newObserverFolder(),
    root,
    files: request.files?.length ? request.files.map((file) => resolve(root, file)) : null,
    coverage: request.coverage && request.check.coverage === undefined,
  };
  try {
    return await observe(request, settings, install);
  } finally {
    await rm(settings.folder, { recursive: true, force: true }).catch(() => {});
  }
}

async function observe(request: CheckRequest, settings: Settings, install: Install): Promise<Attempt> {
  const { check, logFile, signal, coverage } = request;
  const { timeoutMs } = check;
  const folder = resolve(settings.root, check.cwd);
  const {
    run,
    junit,
    env: plain,
  } = wholeRun(check, settings, checkEnvironment({ ...process.env, ...request.variables }));
  const env = junit === undefined ? install(settings, plain) : plain;
  const freshReports = watchFiles(folder, junit);
  const freshCoverage = watchFiles(folder, coverage ? check.coverage : undefined);

  const started = performance.now();
  const execution = await execute({ run, folder, env, timeoutMs, logFile, signal });
  const durationMs = Math.round(performance.now() - started);

  const itemised = junit === undefined ? readReports(settings.folder) : fromJunit(junit, freshReports(), folder);
  const steps = { written: stepsIn(check.run), expanded: expandedSteps(check.run, folder) };
  const { incomplete, ...verdict } = verdictOf({
    execution,
    itemised,
    timeoutMs,
    folder,
    files: settings.files,
    ...steps,
  });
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
  return { result, addedCoverage: itemised.coverage.some(({ added }) => added) };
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
