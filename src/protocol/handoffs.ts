// The handoff types, defined once. Each has the fields that an agent submits, and those that the engine adds to store it.
import * as z from 'zod';
import type { HandoffType } from './plan.ts';

const texts = z.array(z.string());
const amount = z.number().min(0);
const score = z.number().min(1).max(10);
const severity = z.enum(['critical', 'high', 'medium', 'low']);

const requirements = z.strictObject({
  task_summary: z.string().min(10),
  acceptance_criteria: z.array(z.string().min(10)).min(1),
  technical_constraints: texts,
  out_of_scope: texts,
  affected_modules: texts.min(1),
  domain_glossary: z.record(z.string(), z.string()),
  estimated_complexity: z.enum(['simple', 'medium', 'complex']),
});

const devToTest = z.strictObject({
  // No minimum: rework that only disputes may change nothing. The engine asks git whether there is a change.
  files_changed: z.array(
    z.strictObject({ path: z.string(), change_type: z.enum(['created', 'modified', 'deleted']), summary: z.string() }),
  ),
  functions_added: z.array(
    z.strictObject({ name: z.string(), file: z.string(), signature: z.string(), purpose: z.string() }),
  ),
  unit_tests_written: z.strictObject({ count: amount, passing: amount, files: texts, summary: z.string() }),
  coverage_gaps: z.array(z.string().min(10)),
  properties_believed: z.array(
    z.strictObject({ property: z.string(), confidence: z.enum(['high', 'medium', 'low']), evidence: z.string() }),
  ),
  known_risks: texts,
  integration_points: texts,
  inline_requirements: texts.optional(),
  out_of_scope: texts.optional(),
});

const bug = z.strictObject({
  severity,
  description: z.string(),
  location: z.string(),
  counterexample: z.string(),
  suggested_fix: z.string(),
});

const testToReview = z.strictObject({
  test_summary: z.strictObject({
    total: amount,
    passing: amount,
    failing: amount,
    skipped: amount,
    coverage_delta: z.string(),
  }),
  bugs_found: z.array(bug.extend({ tests: texts.optional() })),
  test_files_created: texts,
  remaining_risks: texts,
  recommended_focus_for_reviewer: z.string(),
});

const issue = z.strictObject({
  severity,
  category: z.enum(['architecture', 'security', 'performance', 'correctness', 'style', 'testing']),
  description: z.string(),
  location: z.string(),
  resolution: z.string(),
});

const reviewFinal = z.strictObject({
  verdict: z.enum(['approved', 'changes_requested', 'needs_rework']),
  summary: z.string().min(20),
  issues: z.array(issue.extend({ regression: z.boolean().optional() })),
  quality_score: score,
  chain_quality: z.strictObject({
    requirements_clarity: score,
    dev_handoff_completeness: score,
    test_coverage_adequacy: score,
  }),
  recommendations: texts,
});

const note = z.strictObject({ summary: z.string().min(10), findings: texts });

export const SUBMITTED = {
  requirements,
  dev_to_test: devToTest,
  test_to_review: testToReview,
  review_final: reviewFinal,
  note,
} satisfies Record<HandoffType, z.ZodObject>;

const stamp = <T extends HandoffType>(type: T): { handoff_type: z.ZodLiteral<T> } & typeof STAMP => ({
  handoff_type: z.literal(type),
  ...STAMP,
});
const STAMP = {
  timestamp: z.iso.datetime({ offset: true }),
  evidence: z.looseObject({}).describe('What the engine measured. Absent from 1.2 handoffs.').optional(),
};

/** As NeuralRelay 1.2 requires. The engine fills up what an agent leaves short. */
export const FEWEST_STORED_GAPS = 3;

export const STORED = {
  requirements: requirements.extend(stamp('requirements')),
  dev_to_test: devToTest.extend({
    coverage_gaps: devToTest.shape.coverage_gaps.min(FEWEST_STORED_GAPS),
    properties_believed: devToTest.shape.properties_believed.min(1),
    tokens_used: amount,
    ...stamp('dev_to_test'),
  }),
  test_to_review: testToReview.extend({
    bugs_found: z.array(bug),
    property_verification: z.strictObject({ confirmed: texts, falsified: texts, inconclusive: texts }),
    tokens_used: amount,
    ...stamp('test_to_review'),
  }),
  review_final: reviewFinal.extend({ issues: z.array(issue), total_tokens: amount, ...stamp('review_final') }),
  note: note.extend(stamp('note')),
} satisfies Record<HandoffType, z.ZodObject>;

export type DevToTest = z.infer<typeof devToTest>;
export type TestToReview = z.infer<typeof testToReview>;
export type ReviewFinal = z.infer<typeof reviewFinal>;
export type Severity = z.infer<typeof severity>;
export type Verdict = ReviewFinal['verdict'];

/**
 * A handoff with its type. Any field may be missing, because lenient validation keeps only the fields that are
 * well formed.
 */
export type Handoff =
  | { [Type in HandoffType]: { type: Type; fields: Partial<z.infer<(typeof SUBMITTED)[Type]>> } }[HandoffType]
  | { type: 'custom'; fields: Record<string, unknown> };
