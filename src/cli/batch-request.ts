// From the flags of `batch` to what the engine takes.

import { loadBatchFile } from '../batch/batch-file.ts';
import type { BatchRequest } from '../batch/open.ts';
import type { RequestMaker } from '../batch/prepare.ts';
import { readBudgetFlag } from '../config/money.ts';
import type { PlanFlags } from '../config/plan.ts';
import { readFlag, wholeNumber } from '../config/readers.ts';
import type { DrivingFlags } from './driving/drive.ts';
import { currentStore } from './project.ts';
import { type RequestFlags, startRequest } from './start-request.ts';

/** Nothing tells whether a project's tests share a port or a database, and side by side those give wrong results. */
const USUAL_JOBS = 1;
const MOST_JOBS = 64;

export interface BatchFlags extends DrivingFlags, PlanFlags, Pick<RequestFlags, 'pr' | 'base'> {
  jobs?: string;
  only?: string;
  quick?: boolean;
  dryRun?: boolean;
  status?: boolean;
  stop?: boolean;
}

export async function batchRequest(file: string, given: BatchFlags): Promise<BatchRequest> {
  const { only, budget, pr, base, status, stop } = given;
  const flags = status || stop ? undefined : lastingFlags(given);
  const budgetUsd = readBudgetFlag(budget);
  const store = await currentStore();
  const list = loadBatchFile(file, { root: store.root, cwd: process.cwd() });
  return { store, list, only, budgetUsd, pr, base, flags };
}

export function readJobs({ jobs = String(USUAL_JOBS) }: BatchFlags): number {
  return readFlag('--jobs', jobs, wholeNumber(1, MOST_JOBS));
}

/** An entry's options come before the flags. `--budget` is the batch's, and no task's. */
export function requestMaker(flags: BatchFlags, cwd: string): RequestMaker {
  return async ({ text, options }, commit) => {
    // An entry that names a pipeline means all of it.
    const quick = options.quick ?? (options.pipeline === undefined && flags.quick);
    const request = await startRequest(
      { command: quick ? 'quick' : 'start', words: text === '' ? [] : [text], cwd },
      {
        pipeline: options.pipeline ?? flags.pipeline,
        runner: options.runner ?? flags.runner,
        permissions: options.permissions ?? flags.permissions,
        allow: flags.allow,
        budget: options.budget_usd === 'none' ? 'none' : options.budget_usd?.toFixed(9),
        issue: options.issue,
        attach: options.attach,
        fixTests: options.fix_tests,
      },
    );
    return { ...request, worktree: { commit } };
  };
}

/** The budget is left out, since the batch remembers it. */
function lastingFlags(flags: BatchFlags): string[] {
  const valued = (['jobs', 'only', 'pipeline', 'runner', 'permissions', 'base'] as const).flatMap((name) => {
    const value = flags[name];
    return value === undefined ? [] : [`--${name}`, value];
  });
  const allowed = (flags.allow ?? []).flatMap((rule) => ['--allow', rule]);
  const plain = (['quick', 'pr'] as const).flatMap((name) => (flags[name] ? `--${name}` : []));
  return [...valued, ...allowed, ...plain];
}
