// What a report needs to know of one run. It is sent to a team's server and kept there, so it holds no source, diff,
// brief, path, test name or text of a claim. Within a format, fields are only ever added.
import type * as z from 'zod';
import type { StageRun } from '../chain/run.ts';
import { isUnproven } from '../protocol/strength.ts';
import type { runSummarySchema } from './summary-schema.ts';

export const SUMMARY_FORMAT = 1;

export const SUMMARY_LIMITS = { title: 200, name: 100, stages: 500, codes: 100, amount: 1e12 };

export const SCORES = [
  'quality',
  'requirements_clarity',
  'dev_handoff_completeness',
  'test_coverage_adequacy',
] as const;
export type ScoreName = (typeof SCORES)[number];

export const CONFIDENCES = ['high', 'medium', 'low'] as const;
export type Confidence = (typeof CONFIDENCES)[number];

export type RunSummary = z.infer<typeof runSummarySchema>;
export type StageSummary = RunSummary['stages'][number];
export type Cost = NonNullable<RunSummary['cost']>;
export type ReadingSummary = NonNullable<StageSummary['reading']>;
export type Beliefs = StageSummary['beliefs'][Confidence];

export function byScore<T>(figure: (name: ScoreName) => T): Record<ScoreName, T> {
  return Object.fromEntries(SCORES.map((name) => [name, figure(name)])) as Record<ScoreName, T>;
}

/** The UTC day on which it started, as `YYYY-MM-DD`. */
export function dayOf(summary: Pick<RunSummary, 'started_at'>): string {
  return summary.started_at.slice(0, 10);
}

export function neededRework(summary: RunSummary): boolean {
  return summary.rework_cycles > summary.requested_cycles;
}

/** Whether `cost` is all that the run cost. Nothing is known of a stage that was handed out. */
export function isFullyPriced({ cost, stages }: RunSummary): boolean {
  return cost !== null && !cost.cost_incomplete && stages.every((stage) => stage.cost !== null);
}

/** For showing one run. Its stored `cost` is of the stages that were seen, and says nothing of one that was handed out. */
export function withWholeCost(summary: RunSummary): RunSummary {
  const { cost } = summary;
  return { ...summary, cost: cost && { ...cost, cost_incomplete: !isFullyPriced(summary) } };
}

export function withoutUsage(summary: RunSummary): RunSummary {
  const stages = summary.stages.map((stage) => ({ ...stage, cost: null }));
  return { ...summary, self_reported_tokens: null, cost: null, stages };
}

/** Null where none of the stage's requests was seen, as with the external runner. */
export function readingSummary({ meter, reading }: StageRun): ReadingSummary | null {
  const { bytes, inBrief, readEarlier } = reading;
  return meter.requests > 0 ? { bytes, in_brief: inBrief, read_earlier: readEarlier } : null;
}

/** What the name of a status depends on. */
export type StatusFacts = Pick<RunSummary, 'status' | 'undone' | 'command' | 'claims' | 'untested'>;

/** Whether it ended well with no test, or no criterion verified. A given change has no criteria, and a plan no change. */
export function lacksProof({ status, claims, command, untested }: StatusFacts): boolean {
  if (command === 'plan') return false;
  return untested ? isUnproven(status, []) : command !== 'verify' && isUnproven(status, claims);
}
