// One run of one task under one arm: when it has its turn, and how it is scored.

import { spendOf } from '../../analytics/spend.ts';
import type { Cost } from '../../analytics/summary.ts';
import type { Meter } from '../../chain/meter.ts';
import type { Reason, RunStatus } from '../../chain/run.ts';
import type { CheckOutcome } from '../../protocol/evidence.ts';
import type { FileChange, TreeId } from '../../protocol/tree.ts';
import { totalTokens, usageJson } from '../../protocol/usage.ts';
import { sum } from '../../support/collections.ts';
import type { Arm } from '../arms.ts';
import type { ComparedTask } from '../compare-file.ts';
import type { Regressions } from './regressions.ts';

export interface TrialSlot {
  task: ComparedTask;
  arm: Arm;
  /** From 1. */
  repeat: number;
}

/**
 * The arms do each task back to back, so that drift in the service meets them alike. Their order is reversed from one
 * task or repeat to the next, and rotated every other time, so that none always finds the cache that another warmed.
 */
export function interleave(tasks: readonly ComparedTask[], arms: readonly Arm[], repeats: number): TrialSlot[] {
  const orderAt = (turn: number): Arm[] => {
    const shift = Math.floor(turn / 2) % arms.length;
    const rotated = [...arms.slice(shift), ...arms.slice(0, shift)];
    return turn % 2 === 0 ? rotated : rotated.toReversed();
  };
  const round = (done: number): TrialSlot[] =>
    tasks.flatMap((task, at) => orderAt(done + at).map((arm) => ({ task, arm, repeat: done + 1 })));
  return Array.from({ length: repeats }, (_, done) => round(done)).flat();
}

export const MEASURES = ['requests', 'tokens', 'cost_usd', 'time_ms', 'bytes_read', 'lines_added'] as const;
export type Measure = (typeof MEASURES)[number];

export interface Trial {
  task: string;
  arm: string;
  repeat: number;
  /** Its chain and diff, from the project's root. */
  folder: string;
  status: RunStatus;
  reason: Reason | null;
  /** Null where the task has no check, or it was not run. */
  check: CheckOutcome | null;
  /** Null for a trial that was cut short through no fault of its arm. */
  success: boolean | null;
  spend: Cost;
  /** What it took of the comparison's limit. */
  countedUsd: number;
  /** Null for a cost where no token has a known price. */
  measures: Record<Exclude<Measure, 'cost_usd'>, number> & { cost_usd: number | null };
  /** Set once its round has been cross-checked. */
  regressions?: Regressions;
}

/** What came of an arm's work, before it is scored. */
export interface Attempted extends Pick<Trial, 'status' | 'reason' | 'spend' | 'countedUsd'> {
  measures: Omit<Trial['measures'], 'lines_added'>;
  base: TreeId;
  work: FileChange[];
  /** It left the project's checks asking less than they did, and did not declare that. */
  isWeakened: boolean;
}

export function isTrialOf({ task, arm, repeat }: TrialSlot, trial: Trial): boolean {
  return trial.task === task.name && trial.arm === arm.name && trial.repeat === repeat;
}

/** What would meet any arm alike. */
const NOT_THE_ARMS_FAULT = [
  'authentication',
  'billing',
  'quota',
  'service_unavailable',
  'model_not_found',
  'client_missing',
  'check_cannot_start',
  'disk_full',
  'stopped',
  'batch_budget',
];

function endsComparison({ reason }: Attempted): boolean {
  return NOT_THE_ARMS_FAULT.includes(reason?.code ?? '');
}

/**
 * A run that waits for its user is not done, whatever is in its tree. Nor is one that left the project's checks asking
 * less than they did, since the hidden check may go through the same scripts and settings.
 */
export function isWorthChecking(run: Attempted): boolean {
  return !endsComparison(run) && run.status !== 'paused' && !run.isWeakened;
}

export function successOf(run: Attempted, check: CheckOutcome | null): boolean | null {
  if (endsComparison(run)) return null;
  return check === null ? run.status === 'approved' || run.status === 'passed' : check === 'passed';
}

export function measuresOf(
  stages: readonly { meter: Meter; reading: { bytes: number } }[],
  activeMs: number,
  countedUsd: number,
): Pick<Attempted, 'spend' | 'countedUsd' | 'measures'> {
  const spend = spendOf(stages);
  const measures = {
    requests: sum(stages.map(({ meter }) => meter.requests)),
    tokens: totalTokens(spend.usage),
    cost_usd: usageJson(spend.usage).cost_usd,
    time_ms: activeMs,
    bytes_read: sum(stages.map(({ reading }) => reading.bytes)),
  };
  return { spend, countedUsd, measures };
}

export function spendJson(spend: Cost): Record<string, unknown> {
  return { ...spend, usage: usageJson(spend.usage) };
}

/** As both the report and the trial's own folder have it. */
export function trialJson({ measures, spend, countedUsd: _counted, ...trial }: Trial): Record<string, unknown> {
  return { regressions: null, ...trial, ...measures, ...spendJson(spend) };
}
