// What a report needs to know of one run. It is sent to a team's server and kept there, so it holds no source, diff,
// brief, path, test name or text of a claim. Within a format, fields are only ever added.
import type { Usage } from '../protocol/usage.ts';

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

/** Usage, with how far its cost can be trusted. */
export interface Cost {
  usage: Usage;
  /** Part of the cost is our estimate rather than the client's figure. */
  cost_estimated: boolean;
  /** Some of the tokens have no known price, so the cost is only a floor. */
  cost_incomplete: boolean;
}

/** Bytes that a stage's tools gave it, and how many of them were no news. */
export interface ReadingSummary {
  bytes: number;
  in_brief: number;
  read_earlier: number;
}

/** A belief that ever failed is `falsified`, even if the code was then fixed. */
export interface Beliefs {
  held: number;
  falsified: number;
  unsettled: number;
}

/** One stage, in one cycle. */
export interface StageSummary {
  name: string;
  agent: string;
  role: string;
  /** The model that last answered, or else the one asked for. `external` for a stage that was handed out. */
  model: string;
  /** The model that the stage began with, as a config would name it. */
  asked_model: string;
  /** The router moved it to another model part way. */
  escalated: boolean;
  runner: string;
  cycle: number;
  started_at: string;
  duration_ms: number;
  /** Whether a handoff was accepted. */
  finished: boolean;
  /** Null where usage is hidden, and for a stage that was handed out. */
  cost: Cost | null;
  /** Null where its tool calls were not seen. */
  reading: ReadingSummary | null;
  repairs: number;
  recoveries: number;
  /** Statements that the engine could test against git or the tests, and those that it found untrue. */
  claims_checked: number;
  claims_contradicted: number;
  /** The properties that this stage believed. */
  beliefs: Record<Confidence, Beliefs>;
}

/** Statuses, codes, roles and kinds are open sets: a later release may add to them. */
export interface RunSummary {
  format: typeof SUMMARY_FORMAT;
  id: string;
  /** True for a 1.2 chain, where all is an agent's word. It has no stages, counts or cost. */
  self_reported: boolean;
  self_reported_tokens: number | null;
  /** The first line of the task. */
  title: string;
  /** ISO 8601, in UTC. */
  started_at: string;
  updated_at: string;
  /** Time spent running, so without pauses. Null for a 1.2 chain. */
  duration_ms: number | null;
  status: string;
  reason_code: string | null;
  /** Whether the pipeline ran to its end. */
  finished: boolean;
  /** Whether its pipeline ends in a review, without which it cannot be approved. */
  reviewable: boolean;
  undone: boolean;
  command: string | null;
  /** A template's name, or a config file's without its folder. */
  pipeline: string | null;
  complexity: string | null;
  verdict: string | null;
  /** The final review's, from 1 to 10. */
  scores: Record<ScoreName, number | null>;
  rework_cycles: number;
  /** Those of the cycles that the user asked of a run with nothing to put right. They are new work. */
  requested_cycles: number;
  /** The sum over the stages. Null where usage is hidden, and for a 1.2 chain. */
  cost: Cost | null;
  stages: StageSummary[];
  claims: { kind: string; status: string; count: number; verified: number }[];
  /** How many the run had, by code, whether or not they were resolved. */
  findings: Record<string, number>;
  /** The testers' and auditors' bugs. A bug has a severity, and no category. */
  bug_severities: Record<string, number>;
  /** The reviewers' issues. */
  issue_categories: Record<string, number>;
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

export function withoutUsage(summary: RunSummary): RunSummary {
  const stages = summary.stages.map((stage) => ({ ...stage, cost: null }));
  return { ...summary, self_reported_tokens: null, cost: null, stages };
}
