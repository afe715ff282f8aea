import type { Words } from '../../project/shell/arguments.ts';
import type { CheckOutcome } from '../../protocol/evidence.ts';
import { NONE_RAN } from '../../protocol/proof.ts';
import { duration, oneLine } from '../../support/text.ts';
import type { Itemised } from '../test-runners/observing/read-reports.ts';
import type { Execution } from './execute.ts';
import { runnerCallOf } from './runner-calls.ts';
import { memberTests, tasksNotRun } from './task-runners/members.ts';

const SAYS_NO_TESTS = [
  /^"?Error: no test specified/m,
  /^(Error: )?No (tests|test files) found/m,
  /^(#|ℹ) tests 0$/m,
  /^Could not find '.*'$/m,
  /^[= ]*(no tests ran|\d+ deselected) in /m,
  /^Ran 0 tests in /m,
  /Couldn’t find any files to test/,
  /^no packages to test$/m,
  /No tasks were (run|executed as part of this run)/,
  /^\[INFO\] No tests to run\.$/m,
  /^> Task :test NO-SOURCE$/m,
];

export interface EndedCheck {
  execution: Execution;
  itemised: Itemised;
  /** The command's own steps, and those that they come down to. */
  written: readonly Words[];
  /** Of the latter, those whose test runner can have been observed. */
  expanded: readonly Words[];
  timeoutMs: number;
  /** Where it ran, and the only test files that it was to run. Both absolute. */
  folder: string;
  files: readonly string[] | null;
}

export interface CheckVerdict {
  outcome: CheckOutcome;
  detail?: string;
  incomplete?: string;
}

// Each captures the name of what is missing.
const MISSING = [
  /^\S*sh: (?:(?:line )?\d+: )?(?:exec: )?(.+?): (?:(?:command )?not found|No such file or directory|Permission denied)$/,
  /^\S+\.sh: (?:line )?\d+: (?:exec: )?(.+?): (?:command )?not found$/,
  /^\S*sh: \d+: cannot open (.+?): No such file/,
  /^\S*sh: (?:(?:line )?\d+: )?cd: (?:can't cd to (.+)|(.+): No such file or directory)$/,
  /^g?make(?:\[\d+\])?: (.+?): (?:No such file or directory|Command not found)$/,
  /^g?make: \*\*\* No rule to make target [`'](.+?)'\. +Stop/,
  /^'(.+?)' is not recognized as an internal or external command/,
  /^\S*python[\d.]*(?:\.exe)?: No module named (\S+)$/,
  /^\S*python[\d.]*(?:\.exe)?: can't open file '(?:.*[\\/])?(.+?)'/,
  /^Error: Cannot find module '(?:\/|\w:\\)(?:.*[\\/])?(.+?)'$/,
  /^npm (?:error|ERR!) Missing script: "(.+?)"/,
  /(?:ERR_PNPM_NO_SCRIPT\]?|^\s*×)\s+Missing script: (\S+)/,
  /^\W*(?:error|ERR_PNPM_\w+\]?|×)\s+Command "(.+?)" not found/,
  /^error: Script not found "(.+?)"/,
  /^Usage Error: Couldn't find a script named "(.+?)"/,
  /^error: Failed to spawn: `(.+?)`/,
  /^(?:[Cc]ommand|bundler: command) not found: (\S+)/,
  /^pyenv: (\S+): command not found/,
  /npx canceled due to missing packages.*\["(.+?)@/,
];

const NO_PROJECT = [
  /^npm (?:error|ERR!) enoent Could not read package\.json/,
  /ERR_PNPM_NO_(?:IMPORTER_MANIFEST_FOUND|PKG_MANIFEST)/,
  /^error Couldn't find a package\.json/,
  /^Usage Error: (?:No project found in|Couldn't find the node_modules state file|.* doesn't seem to have been installed)/,
  /This package doesn't seem to be present in your lockfile/,
  /^Poetry could not find a pyproject\.toml/,
  /^go: (?:go\.mod file not found|cannot find main module)|directory prefix \S+ does not contain main module/,
  /^error: could not find `Cargo\.toml`/,
];

/** What Windows says of a program in a folder that is not there, and in place of Python. It names nothing. */
const NO_PROGRAM = /^(The system cannot find the path specified\.|Python was not found; .*)$/;

const LAST_LINES = 40;

// What a task runner puts before each line of a package: `web:test: `, `apps/web test: `, `[web]: ` or a bar.
const OF_A_PACKAGE = /^(([^\s:]+[: ]\S+?|\[\S+\]):|│) /;

/** A check passes only if its exit code and its reports both say so. */
export function judgeCheck(run: EndedCheck): CheckVerdict {
  const { execution, itemised } = run;
  if (execution.timedOut) {
    const detail = `It was stopped at its time limit of ${duration(run.timeoutMs)}.`;
    return { outcome: 'timed_out', detail, incomplete: detail };
  }

  const isRed = itemised.unloaded.length > 0 || itemised.tests.some(({ status }) => status === 'failed');
  // Where some packages ran their tests, one that could not start is a gap in the list.
  const members = itemised.tests.length > 0 ? [] : memberTests(run.written, run.folder).flatMap(({ steps }) => steps);
  const fault = isRed ? undefined : startFault(execution, [...run.written, ...members]);
  if (fault !== undefined) return { outcome: 'cannot_start', detail: fault };
  if (!isRed && foundNoTests(run)) return { outcome: 'no_tests' };

  const gaps = [...new Set([...itemised.gaps, ...stepsNotReached(run), ...tasksNotRun(run)])];
  if (gaps.length > 0) {
    const incomplete = gaps.slice(0, 3).join(' ');
    const ranNone = !isRed && itemised.tests.length === 0;
    return { outcome: 'failed', incomplete, ...(ranNone && { detail: `${NONE_RAN}. ${incomplete}` }) };
  }
  return { outcome: execution.exitCode === 0 && !isRed ? 'passed' : 'failed' };
}

function foundNoTests(run: EndedCheck): boolean {
  const { execution, itemised } = run;
  if (itemised.tests.length > 0 || (itemised.runs.length > 0 && stepsNotReached(run).length > 0)) return false;
  const endedEmpty = itemised.runs.length > 0 && itemised.gaps.length === 0;
  if (endedEmpty && (execution.exitCode === 0 || execution.exitCode === 5)) return true;
  // pytest says "no tests ran" after a mistake in its arguments too.
  const isPytestFault = itemised.runs.includes('pytest') && !endedEmpty;
  return !isPytestFault && SAYS_NO_TESTS.some((pattern) => pattern.test(execution.output));
}

/** In `a && b`, a failure of `a` hides the tests of `b`. */
function stepsNotReached({ execution, itemised, expanded }: EndedCheck): string[] {
  if (execution.exitCode === 0 || itemised.runs.includes('junit')) return [];
  const started = [...itemised.runs];
  return expanded.flatMap((step) => {
    const runner = runnerCallOf(step)?.runner;
    if (runner === undefined) return [];
    const index = started.indexOf(runner);
    if (index < 0) return [`\`${step.join(' ')}\` reported nothing: the command failed before it or as it started.`];
    started.splice(index, 1);
    return [];
  });
}

/**
 * Why the command could not start, if a tool, script or folder that it names is missing. A test may print the same
 * words about something else, so the missing name must be one of the command's own.
 */
export function startFault({ exitCode, startError, output }: Execution, steps: readonly Words[]): string | undefined {
  if (startError !== undefined) return startError;
  if (exitCode === 0) return undefined;
  if (NO_PROGRAM.test(output.trim())) return oneLine(output, 300);
  const words = steps.flat();
  const lines = output.trimEnd().split('\n').slice(-LAST_LINES);
  const fault = [...lines, ...lines.map((line) => line.replace(OF_A_PACKAGE, ''))].find((line) => {
    const missing = MISSING.map((pattern) => pattern.exec(line)).find((match) => match !== null);
    if (!missing) return NO_PROJECT.some((pattern) => pattern.test(line));
    const name = (missing[1] ?? missing[2] ?? '').replaceAll('\\', '/');
    return words.some((word) => word === name || word.endsWith(`/${name}`));
  });
  return fault === undefined ? undefined : oneLine(fault, 300);
}
