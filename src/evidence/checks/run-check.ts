import { resolve } from 'node:path';
import type { CheckOutcome, TestResult } from '../../protocol/evidence.ts';
import type { Check } from '../../protocol/plan.ts';
import { execute } from './execute.ts';
import { startFault } from './start-faults.ts';
import { expandedSteps, stepsIn } from './steps.ts';

export interface CheckRequest {
  check: Check;
  /** The project's root, or a scratch copy of it. */
  root: string;
  logFile: string;
  signal: AbortSignal;
  /** Only these test files, from the root, where the runner allows; else the whole. */
  files?: string[];
  coverage: boolean;
}

export interface CheckResult {
  outcome: CheckOutcome;
  exitCode: number | null;
  durationMs: number;
  detail?: string;
  runners: string[];
  tests: TestResult[] | null;
  unloaded: { file: string; message: string }[];
  partial: boolean;
  incomplete?: string;
  output: string;
  coverage: Map<string, Map<number, number>> | null;
}

export async function runCheck({ check, root, logFile, signal }: CheckRequest): Promise<CheckResult> {
  const started = performance.now();
  const folder = resolve(root, check.cwd);
  const env = { ...process.env, CI: 'true' };
  const execution = await execute({ run: check.run, folder, env, timeoutMs: check.timeoutMs, logFile, signal });
  const detail = startFault(execution, [...stepsIn(check.run), ...expandedSteps(check.run, folder)]);
  const byExitCode = execution.exitCode === 0 ? 'passed' : 'failed';
  return {
    outcome: execution.timedOut ? 'timed_out' : detail ? 'cannot_start' : byExitCode,
    exitCode: execution.exitCode,
    durationMs: Math.round(performance.now() - started),
    detail,
    runners: [],
    tests: null,
    unloaded: [],
    partial: false,
    output: execution.output,
    coverage: null,
  };
}
