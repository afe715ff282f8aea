// A batch's tasks, each in one exact state.

import { NOT_BEGUN } from '../../../src/batch/planning/state.ts';
import { type BatchTask, spentOn } from '../../../src/batch/planning/tasks.ts';
import type { Run, RunStatus } from '../../../src/chain/run.ts';
import { begin, billed, ID, runAfter } from '../../views/runs.ts';

export function pending(key: string): BatchTask {
  const record = { ...NOT_BEGUN, key, digest: key, variant: '', title: key, listed: true };
  return { record, run: null, chosen: true, budgetUsd: null, job: null, tried: false };
}

function runIn(status: RunStatus, code: string | undefined, usd: number): Run {
  return {
    ...runAfter(...begin(0), billed(usd * 1000, usd)),
    status,
    reason: code ? { code, message: `Because of ${code}.` } : null,
  };
}

export function halted(key: string, status: RunStatus, code?: string, usd = 0): BatchTask {
  const task = pending(key);
  return { ...task, record: { ...task.record, run: ID, status }, run: runIn(status, code, usd) };
}

export function atWork(key: string, ceilingUsd?: number): BatchTask {
  return { ...halted(key, 'running'), job: { ceilingUsd } };
}

/** Makes one request, after which the run ends, pauses at its ceiling or goes on. */
export function spend(task: BatchTask, usd: number, isLast: boolean): void {
  const spent = spentOn(task) + usd;
  const goesOn = !isLast && spent < (task.job?.ceilingUsd ?? Number.POSITIVE_INFINITY);
  task.run = isLast ? runIn('approved', undefined, spent) : runIn(goesOn ? 'running' : 'paused', 'batch_budget', spent);
  if (!goesOn) task.job = null;
}
