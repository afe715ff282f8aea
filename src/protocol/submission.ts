import * as z from 'zod';
import { toDotPath } from 'zod/v4/core';
import { isRecord } from '../support/loose.ts';
import { customProblems } from './custom-schema.ts';
import { type Handoff, SUBMITTED } from './handoffs.ts';
import type { HandoffSpec, HandoffType, JsonSchema, Stage } from './plan.ts';
import { mayWrite } from './roles.ts';

const outcome = z.object({
  id: z.string(),
  status: z.enum(['pass', 'fail', 'open', 'partly']),
  tests: z.array(z.string()).optional(),
  note: z.string().optional(),
});
const testChange = z.object({ test: z.string(), reason: z.string() });
const keyContext = z.object({ path: z.string(), start_line: z.number(), end_line: z.number(), why: z.string() });
const blocked = z.object({ reason: z.string().min(1), questions: z.array(z.string()).optional() });

/** What an agent may submit beside, or in place of, its handoff. */
export const ENVELOPE = {
  outcomes: z.array(outcome),
  test_changes: z.array(testChange),
  key_context: z.array(keyContext),
  commit_subject: z.string(),
  blocked,
};

export type EnvelopeField = keyof typeof ENVELOPE;

/** The fields that a stage is offered and told of. Any other is still read, if it comes. */
export function envelopeOf(stage: Stage): EnvelopeField[] {
  const applies: Record<EnvelopeField, boolean> = {
    outcomes: stage.handoff.type !== 'requirements',
    test_changes: mayWrite(stage),
    key_context: stage.handoff.type !== 'review_final',
    commit_subject: stage.handoff.type === 'dev_to_test',
    blocked: true,
  };
  return (Object.keys(ENVELOPE) as EnvelopeField[]).filter((field) => applies[field]);
}

export type Outcome = z.infer<typeof outcome>;
export type TestChange = z.infer<typeof testChange>;
export type KeyContext = z.infer<typeof keyContext>;

export interface Submission {
  handoff: Handoff;
  outcomes: Outcome[];
  testChanges: TestChange[];
  keyContext: KeyContext[];
  commitSubject?: string;
}

export type SubmissionRead =
  | { kind: 'blocked'; reason: string; questions: string[] }
  | { kind: 'unusable'; problems: string[] }
  /** `problems` are those of shape. The submission holds what was well formed. */
  | { kind: 'handoff'; submission: Submission; problems: string[] };

/** Fields of a custom schema that the engine fills, so that an agent need not. */
export const ENGINE_FIELDS = ['handoff_type', 'timestamp', 'tokens_used', 'evidence'];

export function readSubmission(raw: unknown, spec: HandoffSpec): SubmissionRead {
  if (!isRecord(raw)) return { kind: 'unusable', problems: ['The submission must be a JSON object.'] };
  const envelope = readFields(ENVELOPE, withoutNulls(raw), '');
  const { outcomes = [], test_changes = [], key_context = [] } = envelope.fields;

  if (envelope.fields.blocked) {
    const { reason, questions = [] } = envelope.fields.blocked;
    // Models that fill every field send a handoff with an idle `blocked` beside it. A question makes it a real one.
    if (!isRecord(raw.handoff) || questions.length > 0) return { kind: 'blocked', reason, questions };
  }
  if (!isRecord(raw.handoff)) {
    const missing = 'Submit either `handoff`, an object with the fields of your handoff, or `blocked`.';
    return { kind: 'unusable', problems: [missing, ...envelope.problems] };
  }

  const { handoff, problems } =
    spec.type === 'custom' ? readCustom(raw.handoff, spec.schema) : readBuiltIn(raw.handoff, spec.type);
  const submission = {
    handoff,
    outcomes: outcomes.map((given) => ({ ...given, id: given.id.trim().toUpperCase() })),
    testChanges: test_changes,
    keyContext: key_context,
    commitSubject: envelope.fields.commit_subject,
  };
  const envelopeProblems = envelope.problems.filter((problem) => !problem.startsWith('blocked'));
  return { kind: 'handoff', submission, problems: [...problems, ...envelopeProblems] };
}

function readBuiltIn(raw: Record<string, unknown>, type: HandoffType): { handoff: Handoff; problems: string[] } {
  const shape: Record<string, z.ZodType> = SUBMITTED[type].shape;
  const given = withoutNulls(raw);
  const { fields, problems } = readFields(shape, given, 'handoff.');
  const missing = Object.entries(shape)
    .filter(([name, schema]) => !(name in given) && !schema.safeParse(undefined).success)
    .map(([name]) => `handoff.${name}: is missing`);
  // Each field was parsed by the schema of this very type.
  return { handoff: { type, fields } as Handoff, problems: [...missing, ...problems] };
}

function readCustom(raw: Record<string, unknown>, schema: JsonSchema): { handoff: Handoff; problems: string[] } {
  const fields = Object.fromEntries(Object.entries(raw).filter(([name]) => !ENGINE_FIELDS.includes(name)));
  const isEngines = (problem: string): boolean => ENGINE_FIELDS.some((name) => problem.startsWith(`handoff.${name}:`));
  return { handoff: { type: 'custom', fields }, problems: customProblems(schema, fields).filter((p) => !isEngines(p)) };
}

/**
 * Parses field by field, so that one bad field does not cost the others. Fields that the shape does not have are
 * dropped without complaint: agent files written for 1.2 ask for some that the engine now fills.
 */
function readFields<Shape extends Record<string, z.ZodType>>(
  shape: Shape,
  raw: Record<string, unknown>,
  prefix: string,
): { fields: { [Name in keyof Shape]?: z.infer<Shape[Name]> }; problems: string[] } {
  const fields: Record<string, unknown> = {};
  const problems: string[] = [];
  for (const [name, schema] of Object.entries(shape)) {
    if (!(name in raw)) continue;
    const value = structuredClone(raw[name]);
    const issues = schema.safeParse(value).error?.issues ?? [];
    for (const issue of issues) {
      if (issue.code === 'unrecognized_keys') dropKeys(value, issue.path, issue.keys);
      else problems.push(`${prefix}${toDotPath([name, ...issue.path])}: ${issue.message}`);
    }
    const usable = withoutBrokenItems(value, issues);
    if (usable !== undefined) fields[name] = usable;
  }
  return { fields: fields as { [Name in keyof Shape]?: z.infer<Shape[Name]> }, problems };
}

/** A text or list that is merely too short is still of the right type, and worth keeping. */
function withoutBrokenItems(value: unknown, issues: readonly z.core.$ZodIssue[]): unknown {
  const broken = issues.filter(
    (issue) => issue.code !== 'unrecognized_keys' && !(issue.code === 'too_small' && issue.origin !== 'number'),
  );
  if (broken.length === 0) return value;
  if (!Array.isArray(value) || broken.some((issue) => issue.path.length === 0)) return undefined;
  return value.flatMap((item: unknown, index) => {
    const fields = broken.filter((issue) => issue.path[0] === index).map((issue) => issue.path[1]);
    return fields.length === 0 ? [item] : salvaged(item, fields);
  });
}

/** A bug or an issue that is described must count, whatever else is wrong with it. An unknown severity is high. */
function salvaged(item: unknown, brokenFields: readonly (PropertyKey | undefined)[]): unknown[] {
  if (!isRecord(item) || typeof item.description !== 'string') return [];
  const standIns: Record<PropertyKey, unknown> = { severity: 'high', category: 'correctness', tests: [] };
  return [{ ...item, ...Object.fromEntries(brokenFields.map((field = '') => [field, standIns[field] ?? ''])) }];
}

function dropKeys(value: unknown, path: readonly PropertyKey[], keys: readonly string[]): void {
  const owner = path.reduce((inner, key) => (inner as Record<PropertyKey, unknown>)[key], value);
  for (const key of keys) delete (owner as Record<string, unknown>)[key];
}

/** Models write null for an optional field that they have nothing to put in. */
function withoutNulls(raw: Record<string, unknown>): Record<string, unknown> {
  return JSON.parse(JSON.stringify(raw, (_, value: unknown) => value ?? undefined)) as Record<string, unknown>;
}
