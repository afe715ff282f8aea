// The tests of a workspace's packages: which are due, and why some did not run.
import { basename, join, relative, sep } from 'node:path';
import { kindOf } from '../../../project/files.ts';
import { findFiles } from '../../../project/find-files.ts';
import { packageIn, workspacesOf } from '../../../project/manifests.ts';
import type { Words } from '../../../project/shell/arguments.ts';
import { expandedSteps } from '../../../project/shell/steps.ts';
import { runnerCallOf } from '../runner-calls.ts';
import type { EndedCheck } from '../verdict.ts';
import { BUILD_TASK, TEST_TASK } from './task-names.ts';

const OVER_PACKAGES = /^(turbo|lerna|run-many|affected|workspaces|-r|-F|-ws|(--)?recursive|--workspaces|--filter.*)$/;

export interface MemberTests {
  /** From the workspace's root. */
  member: string;
  steps: Words[];
}

const ADMISSIONS: [RegExp, string][] = [
  [/ERR_PNPM_RECURSIVE_RUN_FIRST_FAIL/, 'pnpm stopped at the first package that failed.'],
  [/^\s*Tasks not run because their dependencies failed/m, 'Nx left out the tasks that depend on one that failed.'],
  [/^\[INFO\] .* \.* ?SKIPPED$/m, 'Maven skipped the modules after one that failed.'],
  [/^\[ERROR\] Failed to execute goal (?!\S*(surefire|failsafe))/m, 'Maven failed to build a module.'],
  [/The forked VM terminated without properly saying goodbye/, 'The JVM of a module ended before its tests had.'],
  [/^Execution failed for task '\S*:compile\w*'/m, 'Gradle left out the tests of a project that did not compile.'],
  [/^> Task \S*:test(\w+UnitTest)? (UP-TO-DATE|FROM-CACHE)$/m, 'Gradle took a test task as done, and did not run it.'],
];
const SELECTS_PACKAGES = /^(-F|-p|--(filter.*|scope|ignore|projects?|include|exclude|from|no-private|private))(=|$)/;

/** The test scripts that a step runs in the packages of a workspace. */
export function testScriptsOf(step: Words): string[] {
  if (!step.some((word) => OVER_PACKAGES.test(basename(word)))) return [];
  return step.flatMap((word) => word.replace(/^--?\w+=/, '').split(',')).filter((word) => TEST_TASK.test(word));
}

/** What those scripts come down to, in each package that has one. */
export function memberTests(steps: readonly Words[], folder: string): MemberTests[] {
  return memberScripts(steps.flatMap(testScriptsOf), folder);
}

export function memberScripts(names: readonly string[], folder: string): MemberTests[] {
  if (names.length === 0) return [];
  return workspacesOf(folder).flatMap((member) => {
    const scripts = packageIn(join(folder, member))?.scripts ?? {};
    const own = names.filter((name) => Object.hasOwn(scripts, name));
    return own.map((name) => ({ member, steps: expandedSteps(`npm run ${name}`, join(folder, member)) }));
  });
}

/** Why some of the tests behind a task runner did not get to run, or ran on an old build. */
export function tasksNotRun(run: EndedCheck): string[] {
  const { execution, itemised } = run;
  // A check of something else, such as `turbo run lint`, has no tests to miss.
  if (itemised.runs.length === 0) return [];
  const admitted = ADMISSIONS.filter(([pattern]) => pattern.test(execution.output)).map(([, reason]) => reason);
  const isRed = itemised.tests.some(({ status }) => status === 'failed');
  if (!isRed && /^\[ERROR\] There are test failures/m.test(execution.output)) {
    admitted.push('Maven had a failure that is in none of its reports.');
  }
  return execution.exitCode === 0 ? admitted : [...membersNotRun(run), ...failedBuilds(execution.output), ...admitted];
}

/** Turborepo was told to go on after them. */
function failedBuilds(output: string): string[] {
  const failed = /^ *Failed: +(\S+#.*)$/m.exec(output)?.[1]?.split(', ') ?? [];
  return failed.filter((task) => BUILD_TASK.test(task)).map((task) => `The task ${task} failed, which tests may need.`);
}

/** Whatever the tool, and whatever it printed: the packages that have tests, and did not report them all. */
function membersNotRun({ itemised, expanded, folder, files }: EndedCheck): string[] {
  const heard = [...itemised.tests, ...itemised.unloaded].map(({ file }) => file);
  const takesAll = (step: Words): boolean => !step.some((word) => SELECTS_PACKAGES.test(word));
  const runnersOf = ({ steps }: MemberTests): Words[] => steps.filter((step) => runnerCallOf(step));
  const hasOneOf = (paths: readonly string[], { member }: MemberTests): boolean =>
    paths.some((path) => path.startsWith(join(folder, member) + sep));
  const hasTests = (tests: MemberTests): boolean =>
    files ? hasOneOf(files, tests) : holdsTestFiles(join(folder, tests.member));

  const due = memberTests(expanded.filter(takesAll), folder).filter((tests) => runnersOf(tests).length > 0);
  const silent = due.filter((tests) => !hasOneOf(heard, tests) && hasTests(tests));
  const names = [...new Set(silent.map(({ member }) => member))];
  if (names.length > 0) return [`The tests of ${names.join(', ')} did not get to run.`];
  const starts = due.filter((tests) => hasOneOf(heard, tests)).flatMap(runnersOf).length;
  return itemised.runs.length < starts ? ['A failure kept a later test runner of a package from starting.'] : [];
}

function holdsTestFiles(folder: string): boolean {
  return findFiles(folder, '**').some((file) => kindOf(relative(folder, file).replaceAll(sep, '/')) === 'test');
}
