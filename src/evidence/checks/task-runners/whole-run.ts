import { writeFileSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { textIn } from '../../../project/manifests.ts';
import type { Words } from '../../../project/shell/arguments.ts';
import type { Check } from '../../../protocol/plan.ts';
import { programFile } from '../../../support/package-files.ts';
import { preloadOption, STEERING_PRELOAD } from '../../test-runners/observing/environment.ts';
import type { ObserverSettings } from '../../test-runners/observing/report.ts';
import { runnerCallOf } from '../runner-calls.ts';
import { jvmReports, jvmVariables, withWholeGradle } from './jvm.ts';
import { memberTests, testScriptsOf } from './members.ts';
import type { Steering } from './steer.program.ts';

export interface WholeRun {
  run: string;
  junit: string | undefined;
  env: NodeJS.ProcessEnv;
}

/** How to start a check so that no task runner in it replays a result, stores one, or stops at the first failure. */
export function wholeRun(check: Check, steps: Words[], settings: ObserverSettings, env: NodeJS.ProcessEnv): WholeRun {
  const { root, folder } = settings;
  const junit = check.junit ?? jvmReports(steps);
  const steering: Steering = {
    folder,
    isOrderFree: isOrderFree(steps, resolve(root, check.cwd)),
    turboCache: env.TURBO_CACHE_DIR ?? '.turbo/cache',
  };

  const preload = join(folder, STEERING_PRELOAD);
  const load = `require(${JSON.stringify(programFile('steer'))}).steer(${JSON.stringify(steering)})`;
  // The project's Node may be too old for it. Its tests must still run.
  writeFileSync(preload, `try { ${load}; } catch (error) {}\n`);

  return {
    run: withWholeGradle(check.run, folder),
    junit,
    env: {
      ...env,
      NODE_OPTIONS: `${preloadOption(preload)} ${env.NODE_OPTIONS ?? ''}`.trim(),
      ...variablesFor(steps, steering),
      ...(junit !== undefined && jvmVariables(steps, env)),
    },
  };
}

function variablesFor(steps: readonly Words[], { folder, isOrderFree }: Steering): NodeJS.ProcessEnv {
  return {
    ...(steps.some((step) => step[0] === 'pnpm' && testScriptsOf(step).length > 0) && { pnpm_config_bail: 'false' }),
    // Even so, pnpm 12 skips the packages that depend on a red one, unless it has no order to keep.
    ...(isOrderFree && { pnpm_config_sort: 'false' }),

    // For a Turborepo that is not started by Node, and so does not meet the preload.
    TURBO_FORCE: 'true',
    TURBO_CACHE_DIR: join(folder, 'turbo'),
    TURBO_REMOTE_CACHE_READ_ONLY: 'true',

    // Lerna runs its tasks with Nx too.
    NX_SKIP_NX_CACHE: 'true',
    NX_NO_CLOUD: 'true',
    NX_DAEMON: 'false',
    NX_BAIL: 'false',
    // It keeps logs and a history of tasks even when it skips the cache.
    NX_CACHE_DIRECTORY: join(folder, 'nx-cache'),
    NX_WORKSPACE_DATA_DIRECTORY: join(folder, 'nx-data'),
    NX_PROJECT_GRAPH_CACHE_DIRECTORY: join(folder, 'nx-data'),
  };
}

/** True where the command does nothing but have pnpm or Lerna run the packages' test scripts, and those build nothing. */
function isOrderFree(steps: readonly Words[], cwd: string): boolean {
  const buildsNothing = (step: Words): boolean =>
    runnerCallOf(step) !== undefined || /^(echo|exit|true)$/.test(step[0] ?? '') || step.includes('--noEmit');
  const onlyTests = (step: Words): boolean =>
    testScriptsOf(step).length > 0 && !step.some((word) => /^(turbo|nx)$|^[^-].*,/.test(word));
  const members = memberTests(steps, cwd);
  return (
    members.length > 0 &&
    members.every((member) => member.steps.every(buildsNothing)) &&
    steps.every((step) => onlyTests(step) || buildsNothing(step)) &&
    !/^tasks:/m.test(textIn(cwd, 'pnpm-workspace.yaml'))
  );
}
