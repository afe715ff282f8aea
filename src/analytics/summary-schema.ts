// What a server accepts as a summary. Fields that a later release adds are dropped, and its new codes are kept.
import * as z from 'zod';
import { type RunSummary, SUMMARY_FORMAT, SUMMARY_LIMITS } from './summary.ts';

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

const cost = z
  .object({
    usage: z.object({
      input_tokens: amount,
      output_tokens: amount,
      cache_read_tokens: amount,
      cache_write_tokens: amount,
      cost_usd: z.number().min(0).max(1e6),
    }),
    cost_estimated: z.boolean(),
    cost_incomplete: z.boolean(),
  })
  .nullable();

const beliefs = z.object({ held: count, falsified: count, unsettled: count });

const stage = z
  .object({
    name,
    agent: name,
    role: name,
    model: name,
    asked_model: name,
    escalated: z.boolean(),
    runner: name,
    cycle: count,
    started_at: time,
    duration_ms: amount,
    finished: z.boolean(),
    cost,
    reading: z.object({ bytes: amount, in_brief: amount, read_earlier: amount }).nullable(),
    repairs: count,
    recoveries: count,
    claims_checked: count,
    claims_contradicted: count,
    beliefs: z.object({ high: beliefs, medium: beliefs, low: beliefs }),
  })
  .refine((given) => given.claims_contradicted <= given.claims_checked, 'More claims are contradicted than checked');

export const runSummarySchema: z.ZodType<RunSummary> = z.object({
  format: z.literal(SUMMARY_FORMAT),
  id: z.string().regex(/^\w[\w.-]{0,63}$/, 'Expected the id of a run'),
  self_reported: z.boolean(),
  self_reported_tokens: amount.nullable(),
  title: text(SUMMARY_LIMITS.title),
  started_at: time,
  updated_at: time,
  duration_ms: amount.nullable(),
  status: name.min(1),
  reason_code: name.nullable(),
  finished: z.boolean(),
  reviewable: z.boolean(),
  undone: z.boolean(),
  command: name.nullable(),
  pipeline: name.nullable(),
  complexity: name.nullable(),
  verdict: name.nullable(),
  scores: z.object({
    quality: score,
    requirements_clarity: score,
    dev_handoff_completeness: score,
    test_coverage_adequacy: score,
  }),
  rework_cycles: count,
  requested_cycles: count,
  cost,
  stages: z.array(stage).max(SUMMARY_LIMITS.stages),
  claims: z.array(z.object({ kind: name, status: name, count, verified: count })).max(SUMMARY_LIMITS.codes),
  findings: counts,
  bug_severities: counts,
  issue_categories: counts,
});
