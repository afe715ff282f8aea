import { writeFileSync } from 'node:fs';
import { basename, join } from 'node:path';
import type { Words } from '../../../project/shell/arguments.ts';
import { stepsIn } from '../../../project/shell/steps.ts';
import { runnerCallOf } from '../runner-calls.ts';

export const MAVEN_REPORTS = '**/target/{surefire,failsafe}-reports/TEST-*.xml';
export const GRADLE_REPORTS = '**/build/test-results/**/TEST-*.xml';

const MAVEN = /^mvnw?(\.cmd)?$/;
const GRADLE = /^gradlew?(\.bat)?$/;
const GRADLE_CALL = /(?<=^|[;&|(]\s*)(\w+=\S*\s+)*([\w.\\/-]*[\\/])?gradlew?(\.bat)?(?=\s)/gm;

// A task that is up to date runs no test. This covers the tasks of plugins too, such as Android's.
const ALWAYS_TEST = `allprojects {
  tasks.withType(AbstractTestTask).configureEach { outputs.upToDateWhen { false } }
}
`;

function calls(program: RegExp, step: Words = []): boolean {
  return program.test(basename(step[0] ?? ''));
}

/** Where a command's JUnit reports will be, if Maven or Gradle runs all of its tests. */
export function jvmReports(steps: readonly Words[]): string | undefined {
  if (steps.some((step) => runnerCallOf(step))) return undefined;
  const runs = (program: RegExp, goal: RegExp, leavesOut: RegExp): boolean =>
    steps.some(
      (step) => calls(program, step) && step.some((word) => goal.test(word)) && !leavesOut.test(step.join(' ')),
    );
  if (runs(MAVEN, /^(test|package|verify|install)$/, / -D(skipTests|maven\.test\.skip)(=true)?( |$)/))
    return MAVEN_REPORTS;
  const gradleTests = /(^|:)(test|check|build|test\w+UnitTest|integrationTest)$/;
  return runs(GRADLE, gradleTests, / (-x|--exclude-task) test\b/) ? GRADLE_REPORTS : undefined;
}

/** For a check whose reports are read, as they then tell of a failure that the exit code no longer does. */
export function jvmVariables(steps: readonly Words[], env: NodeJS.ProcessEnv): NodeJS.ProcessEnv {
  const added = (name: string, options: string): NodeJS.ProcessEnv => ({
    [name]: `${env[name] ?? ''} ${options}`.trim(),
  });
  // Even with --fail-at-end, Maven skips the modules that depend on a red one. But what is red must not be shipped.
  const mayGoOn =
    calls(MAVEN, steps.at(-1)) && !steps.flat().some((word) => /(^|:)(install|deploy)$|^release:/.test(word));
  return {
    ...(mayGoOn && added('MAVEN_OPTS', '-Dmaven.test.failure.ignore=true')),
    // For a Gradle that a script starts, whose arguments are out of reach.
    ...added('GRADLE_OPTS', '-Dorg.gradle.caching=false -Dorg.gradle.continue=true -Dorg.gradle.daemon=false'),
  };
}

/** Gradle takes an init script only as an argument, so this is the one case in which the command itself is changed. */
export function withWholeGradle(command: string, folder: string): string {
  // A call inside quotes may be meant for another machine, which does not have the script.
  if (command.match(GRADLE_CALL)?.length !== stepsIn(command).filter((step) => calls(GRADLE, step)).length)
    return command;
  const script = join(folder, 'always-test.gradle');
  writeFileSync(script, ALWAYS_TEST);
  return command.replace(GRADLE_CALL, (call) => `${call} --init-script "${script}" --continue --no-build-cache`);
}
