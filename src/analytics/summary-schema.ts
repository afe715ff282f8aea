// The fields of a summary, and what a server accepts as one.
// Fields that a later release adds are dropped, and its new codes are kept.
import * as z from 'zod';
import { SUMMARY_FORMAT, SUMMARY_LIMITS } from './summary.ts';

/** A database may refuse a NUL or half of a surrogate pair, and a terminal obeys other control characters. */
const text = (limit: number): z.ZodString =>
  z
    .string()
    .max(limit)
    .regex(/^[^\p{Cc}\p{Cs}]*$/u, 'Expected text with no control characters');

const name = text(SUMMARY_LIMITS.name);
const count = z.int().min(0).max(1e6);
const amount = z.number().min(0).max(SUMMARY_LIMITS.amount);
const score = z.number().min(1).max(10).nullable();
const time = z.iso
  .datetime({ offset: true })
  .max(40)
  .refine((written) => /^(19[7-9]|2\d\d)/.test(written), 'Expected a year from 1970 to 2999')
  // In one form, so that times sort as text.
  .transform((written) => new Date(written).toISOString());

const counts = z
  .record(name, count)
  .refine((codes) => Object.keys(codes).length <= SUMMARY_LIMITS.codes, 'Too many codes');

/** Usage, with how far its cost can be trusted. */
const cost = z.object({
  usage: z.object({
    input_tokens: amount,
    output_tokens: amount,
    cache_read_tokens: amount,
    cache_write_tokens: amount,
    cost_usd: z.number().min(0).max(1e6),
  }),
  /** Part of the cost is our estimate rather than the client's figure. */
  cost_estimated: z.boolean(),
  /** Some of the tokens have no known price, so the cost is only a floor. */
  cost_incomplete: z.boolean(),
});

/** A belief that ever failed is `falsified`, even if the code was then fixed. */
const beliefs = z.object({ held: count, falsified: count, unsettled: count });

/** One stage, in one cycle. */
const stage = z
  .object({
    name,
    agent: name,
    role: name,
    /** The model that last answered, or else the one asked for. `external` for a stage that was handed out. */
    model: name,
    /** The model that the stage began with, as a config would name it. */
    asked_model: name,
    /** The router moved it to another model part way. */
    escalated: z.boolean(),
    runner: name,
    cycle: count,
    started_at: time,
    duration_ms: amount,
    /** Whether a handoff was accepted. */
    finished: z.boolean(),
    /** Null where usage is hidden, and for a stage that was handed out. */
    cost: cost.nullable(),
    /** Bytes that its tools gave it, and how many of them were no news. Null where its tool calls were not seen. */
    reading: z.object({ bytes: amount, in_brief: amount, read_earlier: amount }).nullable(),
    repairs: count,
    recoveries: count,
    /** Statements that the engine could test against git or the tests, and those that it found untrue. */
    claims_checked: count,
    claims_contradicted: count,
    /** The properties that this stage believed. */
    beliefs: z.object({ high: beliefs, medium: beliefs, low: beliefs }),
  })
  .refine((given) => given.claims_contradicted <= given.claims_checked, 'More claims are contradicted than checked');

/** Statuses, codes, roles and kinds are open sets: a later release may add to them. */
export const runSummarySchema = z.object({
  format: z.literal(SUMMARY_FORMAT),
  id: z.string().regex(/^\w[\w.-]{0,63}$/, 'Expected the id of a run'),
  /** True where all is an agent's word. Such a run has no stages, counts, duration or cost. */
  self_reported: z.boolean(),
  self_reported_tokens: amount.nullable(),
  /** The first line of the task. */
  title: text(SUMMARY_LIMITS.title),
  /** ISO 8601, in UTC. */
  started_at: time,
  updated_at: time,
  /** Time spent running, so without pauses. */
  duration_ms: amount.nullable(),
  status: name.min(1),
  reason_code: name.nullable(),
  /** Whether the pipeline ran to its end. */
  finished: z.boolean(),
  /** Whether its pipeline ends in a review, without which it cannot be approved. */
  reviewable: z.boolean(),
  undone: z.boolean(),
  command: name.nullable(),
  /** A template's name, or a config file's without its folder. */
  pipeline: name.nullable(),
  complexity: name.nullable(),
  verdict: name.nullable(),
  /** The final review's. */
  scores: z.object({
    quality: score,
    requirements_clarity: score,
    dev_handoff_completeness: score,
    test_coverage_adequacy: score,
  }),
  rework_cycles: count,
  /** Those of the cycles that the user asked of a run with nothing to put right. They are new work. */
  requested_cycles: count,
  /** The sum over the stages. Null where usage is hidden. */
  cost: cost.nullable(),
  stages: z.array(stage).max(SUMMARY_LIMITS.stages),
  /** Whether it has no tests, or a suite that shows nothing. Absent in a summary that 2.0.0 made or stored. */
  untested: z.boolean().optional(),
  /** `fixed` is how many of the `verified` had failed before. It too may be absent. */
  claims: z
    .array(z.object({ kind: name, status: name, count, verified: count, fixed: count.optional() }))
    .max(SUMMARY_LIMITS.codes),
  /** How many the run had, by code, whether or not they were resolved. */
  findings: counts,
  /** The testers' and auditors' bugs. A bug has a severity, and no category. */
  bug_severities: counts,
  /** The reviewers' issues. */
  issue_categories: counts,
});
