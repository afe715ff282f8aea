import { spawnSync } from 'node:child_process';
import { copyFileSync, existsSync, mkdtempSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { joined, without } from '../../../project/shell/arguments.ts';
import { orUndefined } from '../../../support/errors.ts';
import { upwards } from '../../../support/folders.ts';
import { removeObservers } from '../../test-runners/observing/environment.ts';
import type { Steering } from './steer.program.ts';
import { BUILD_TASK } from './task-names.ts';

// Any other first word is `run`, or a task.
const OTHER_COMMANDS =
  /^(bin|boundaries|completion|config|daemon|devtools|docs|exec|g|gen|generate|get-mfe-port|help|hook|info|link|login|logout|ls|prune|query|scan|setup|telemetry|unlink|watch)$/;
const TAKES_A_VALUE = /^(-F|--(filter|cache|cache-dir|cwd|root-turbo-json))$/;
const RUNS_NOTHING = /^(-h|--(help|version|dry|dry-run|graph))(=|$)/;
const REPLACED =
  /^--(cache|cache-dir|no-cache|force|remote-only|remote-cache-read-only|continue|(no-)?daemon|affected)$/;
const REPLACED_VARIABLES = ['TURBO_FORCE', 'TURBO_REMOTE_ONLY', 'TURBO_REMOTE_CACHE_READ_ONLY', 'TURBO_CACHE'];
const ONLY_WHAT_CHANGED = /^(-F|--filter)=(\.\.\.)?\^?\[[^\]]*\](\.\.\.)?$/;

interface PlannedTask {
  task: string;
  hash: string;
  command: string;
  outputs: string[] | null;
}

/** Gives Turborepo a cache of its own to read, which holds the user's cached builds and no result of a test. */
export function steerTurbo(args: string[], { folder, turboCache }: Steering): string[] {
  const words = joined(args, TAKES_A_VALUE);
  const command = words.find((word) => !word.startsWith('-')) ?? 'help';
  if (OTHER_COMMANDS.test(command) || words.some((word) => RUNS_NOTHING.test(word))) return args;
  for (const name of REPLACED_VARIABLES) delete process.env[name];
  const cache = mkdtempSync(join(folder, 'turbo-'));
  const kept = without(words, REPLACED);
  const whole = [...kept.filter((arg) => !ONLY_WHAT_CHANGED.test(arg)), '--continue', `--cache-dir=${cache}`];

  const reading = [...whole, '--cache=local:r'];
  const env = { ...process.env };
  removeObservers(env);
  const plan = spawnSync(process.execPath, [process.argv[1] ?? '', ...reading, '--dry=json'], {
    env,
    encoding: 'utf8',
    maxBuffer: Number.POSITIVE_INFINITY,
  });
  // Before 2.3 it has no such option, and could not read a local cache without also reading the remote one.
  if (plan.stderr.includes("'--cache'")) return [...whole, '--no-daemon', '--no-cache', '--force'];
  // Where there is no plan, the run itself will say what is wrong.
  const tasks = orUndefined(() => (JSON.parse(plan.stdout) as { tasks: PlannedTask[] }).tasks) ?? [];
  if (!args.includes('--force')) copyBuilds(tasks, turboCache, cache);
  return reading;
}

/** A build that is not found here is made again. */
function copyBuilds(tasks: PlannedTask[], turboCache: string, cache: string): void {
  const theirs = upwards(process.cwd())
    .map((folder) => resolve(folder, turboCache))
    .find((folder) => existsSync(folder));
  if (theirs === undefined) return;
  const builds = tasks.filter(isRestorableBuild);
  for (const name of builds.flatMap(({ hash }) => [`${hash}.tar.zst`, `${hash}-meta.json`])) {
    if (existsSync(join(theirs, name))) copyFileSync(join(theirs, name), join(cache, name));
  }
}

/** A build with no `outputs` is a hit that restores nothing, and would leave that of another tree in place. */
function isRestorableBuild({ task, command, outputs }: PlannedTask): boolean {
  return BUILD_TASK.test(task) && Boolean(outputs?.length) && !/test|jest|mocha/.test(command);
}
