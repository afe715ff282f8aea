import { isMainThread } from 'node:worker_threads';
import { joined, ownAndPassed, without } from '../../../project/shell/arguments.ts';
import { TEST_TASK } from './task-names.ts';
import { steerTurbo } from './turbo.ts';
import { steerYarn } from './yarn.ts';

export interface Steering {
  /** Removed after the check. */
  folder: string;
  /** No package's tests need anything that the tests of another make. */
  isOrderFree: boolean;
  /** Where the user's own Turborepo keeps its cache. */
  turboCache: string;
}

/** Takes a task runner's own arguments, and gives those that make it run all of its tasks and store nothing. */
type Steer = (args: string[], steering: Steering) => string[];

const VALUE = /^[^-]/;
const TASK_RUNNERS: [program: RegExp, steer: Steer][] = [
  [/\/(\.?bin)\/turbo$/, steerTurbo],
  [/\/(\.?bin\/nx|\.nx\/nxw)(\.js)?$/, steerNx],
  [/\/(\.?bin\/lerna|lerna\/(dist\/)?cli\.js)$/, steerLerna],
  [/\/pnpm(\.[cm]?js)?$/, steerPnpm],
  [/\/yarn([^/]*|\/([\d.]+\/)?lib\/cli\.js)$/, steerYarn],
];

/** Runs first in every Node process of a check, so it meets a task runner however deep in the scripts that is. */
export function steer(steering: Steering): void {
  const program = (process.argv[1] ?? '').replaceAll('\\', '/');
  const [, steerIt] = TASK_RUNNERS.find(([pattern]) => pattern.test(program)) ?? [];
  if (!isMainThread || steerIt === undefined) return;
  const [own] = ownAndPassed(process.argv.slice(2));
  process.argv.splice(2, own.length, ...steerIt(own, steering));
}

function steerNx(args: string[]): string[] {
  const [command = '', ...rest] = without(args, /^--nx(Bail|-bail)$/, VALUE);
  const [name, target] = command.split(':');
  if (name !== 'affected') return args.length === 0 ? args : [command, ...rest];

  // What is affected differs between the base and the change, whose results must be of the same tests.
  const selects = /^--(base|head|files|uncommitted|untracked)$/;
  return ['run-many', ...(target ? [`--target=${target}`] : []), ...without(rest, selects, VALUE)];
}

function steerLerna(args: string[], { isOrderFree }: Steering): string[] {
  if (args[0] !== 'run') return args;
  const all = without(joined(args, /^--since$/), /^--(since|bail)$/);
  return [...all, '--no-bail', ...(isOrderFree ? ['--no-sort'] : [])];
}

/** Up to version 11. Later ones are not run by Node, and have only the check's environment. */
function steerPnpm(args: string[]): string[] {
  // With this, the early releases of 11 exit with 0 after a single script that failed.
  delete process.env.pnpm_config_bail;
  process.env.npm_config_verify_deps_before_run = 'false';
  const script = args.findIndex((arg) => TEST_TASK.test(arg));
  const isRecursive = args.slice(0, script).some((arg) => /^(-r|-F|--filter.*|(--)?recursive)$/.test(arg));
  return script >= 0 && isRecursive
    ? ['--no-bail', ...without(args.slice(0, script), /^--bail$/), ...args.slice(script)]
    : args;
}
