import * as z from 'zod';
import { STORED, SUBMITTED } from './handoffs.ts';
import { HANDOFF_TYPES, type HandoffSpec, type JsonSchema } from './plan.ts';
import { ENVELOPE, type EnvelopeField } from './submission.ts';

function draft07(schema: z.ZodType): JsonSchema {
  return z.toJSONSchema(schema, { target: 'draft-7' });
}

/** The files of `schemas/`, by name. */
export function publishedSchemas(): Record<string, JsonSchema> {
  return Object.fromEntries(
    HANDOFF_TYPES.map((type) => [
      `${type.replaceAll('_', '-')}.schema.json`,
      { title: `NeuralRelay handoff: ${type}`, ...draft07(STORED[type]) },
    ]),
  );
}

/** The schema of the handoff alone, as the agent is to fill it. */
export function handoffSchema(spec: HandoffSpec): JsonSchema {
  return spec.type === 'custom' ? spec.schema : lean(draft07(SUBMITTED[spec.type]));
}

/**
 * Whether the client can be left to hold the agent to the handoff's schema. It knows draft-07 alone and exits on an
 * unknown keyword, which rules out users' schemas, and it knows nothing of lenient validation.
 */
export function clientEnforces(spec: HandoffSpec, strict: boolean): boolean {
  return strict && spec.type !== 'custom';
}

/** What the client is given. It holds nothing of one run, because it is part of the cached prefix of every request. */
export function submissionSchema(spec: HandoffSpec, strict: boolean, fields: readonly EnvelopeField[]): JsonSchema {
  const envelope = Object.fromEntries(fields.map((field) => [field, ENVELOPE[field]]));
  const handoff = spec.type !== 'custom' && clientEnforces(spec, strict) ? SUBMITTED[spec.type] : z.looseObject({});
  return lean(draft07(z.object({ handoff, ...envelope }).partial()));
}

// Every request carries the schema, and the engine checks the submission again, so these keywords only cost tokens.
const NEEDLESS = new Set(['$schema', 'propertyNames']);

function lean(schema: JsonSchema): JsonSchema {
  const keep = (key: string, value: unknown): unknown =>
    NEEDLESS.has(key) || (key === 'additionalProperties' && value === false) ? undefined : value;
  return JSON.parse(JSON.stringify(schema, keep)) as JsonSchema;
}
