import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { customProblems } from '../../../src/protocol/custom-schema.ts';
import { handoffSchema, submissionSchema } from '../../../src/protocol/json-schemas.ts';
import { HANDOFF_TYPES, type HandoffSpec, type JsonSchema } from '../../../src/protocol/plan.ts';
import { replyIn, strictForm } from '../../../src/runners/codex/strict-schema.ts';
import { development, requirements, review, testing } from '../../support/calculator.ts';
import { strictFaults, writtenTo } from '../../support/strict-output.ts';

const FIELDS = ['outcomes', 'test_changes', 'key_context', 'blocked'] as const;
const formOf = (spec: HandoffSpec) =>
  strictForm({ schema: submissionSchema(spec, true, FIELDS), handoffSchema: handoffSchema(spec) });
const custom = (schema: JsonSchema): HandoffSpec => ({ type: 'custom', name: 'mine', schema });

/** The submission as the engine would get it, or why the API would refuse the schema or a model could not write it. */
function roundTrip(spec: HandoffSpec, submission: unknown): unknown {
  const form = formOf(spec);
  const written = writtenTo(form.schema, submission);
  const faults = [...strictFaults(form.schema), ...customProblems(form.schema, written)];
  const reply = replyIn(JSON.stringify(written), form);
  return faults.length === 0 && reply.kind === 'submission' ? reply.submission : { faults, reply };
}

describe('the built-in handoffs', () => {
  const handoffs = {
    requirements: requirements({ domain_glossary: { double: 'n times two', constructor: 'a maker' } }),
    dev_to_test: development(),
    test_to_review: testing(),
    review_final: review(),
    note: { summary: 'Done.', findings: [] },
  };

  it.each(HANDOFF_TYPES)('%s would be refused as it is, and survives in the strict form', (type) => {
    expect(strictFaults(submissionSchema({ type }, true, FIELDS))).not.toEqual([]);
    expect(JSON.stringify(formOf({ type }).schema)).not.toContain('as JSON');
    const done = { handoff: handoffs[type], outcomes: [{ id: 'AC1', status: 'pass' }] };
    for (const submission of [done, { blocked: { reason: 'Which one?' } }])
      expect(roundTrip({ type }, submission)).toEqual(submission);
  });
});

interface Sample {
  schema: JsonSchema;
  values: fc.Arbitrary<unknown>;
}

const names = fc.constantFrom('a', 'b', 'type', 'key', 'required', 'say "so"', 'é');
const anyJson = fc.jsonValue({ maxDepth: 2 }).map((value) => JSON.parse(JSON.stringify(value)));
const { record: anyRecord } = fc.letrec<{ any: Sample; record: Sample }>((tie) => ({
  any: fc.oneof(
    { maxDepth: 4 },
    fc.constantFrom<Sample>(
      { schema: { type: 'string', pattern: '^[^]*$', minLength: 0 }, values: fc.string() },
      { schema: { type: 'integer', minimum: 0 }, values: fc.nat() },
      { schema: { type: ['boolean', 'null'] }, values: fc.option(fc.boolean()) },
      { schema: { enum: ['x', 'a "y"', 3] }, values: fc.constantFrom('x', 'a "y"', 3) },
      { schema: { const: { a: 1 } }, values: fc.constant({ a: 1 }) },
      { schema: { $ref: '#/$defs/word' }, values: fc.constantFrom('yes', 'no') },
      { schema: { oneOf: [{ type: 'string' }, { type: 'number' }] }, values: fc.constantFrom('1', 1) },
      { schema: {}, values: anyJson },
    ),
    tie('any').map(({ schema, values }) => ({
      schema: { type: 'array', items: schema },
      values: fc.array(values, { maxLength: 2 }),
    })),
    tie('any').map(({ schema, values }) => ({
      schema: { type: 'object', additionalProperties: schema },
      values: fc.dictionary(names, values, { maxKeys: 2 }),
    })),
    tie('record'),
  ),
  record: fc
    .uniqueArray(fc.tuple(names, tie('any'), fc.boolean()), { maxLength: 3, selector: ([name]) => name })
    .map((fields) => {
      const requiredKeys = fields.filter(([, , required]) => required).map(([name]) => name);
      const properties = Object.fromEntries(fields.map(([name, { schema }]) => [name, schema]));
      // In a field that may be left out, null is read as left out.
      const values = fields.map(([name, field, required]) => [
        name,
        field.values.filter((one) => required || one !== null),
      ]);
      return {
        schema: { type: 'object', properties, required: requiredKeys },
        values: fc.record(Object.fromEntries(values), { requiredKeys }),
      };
    }),
}));

describe("a user's own schema", () => {
  it('survives whatever its shape', () => {
    const samples = anyRecord.chain(({ schema, values }) => values.map((handoff) => ({ schema, handoff })));
    const $defs = { word: { enum: ['yes', 'no'] } };
    fc.assert(
      fc.property(samples, ({ schema, handoff }) => {
        expect(roundTrip(custom({ ...schema, $defs }), { handoff })).toEqual({ handoff });
      }),
      { seed: 1, numRuns: 100 },
    );
  });

  it('survives referring to itself', () => {
    const tree = { type: 'object', properties: { left: { $ref: '#' }, right: { $ref: '#' } } };
    const handoff = Array.from({ length: 14 }).reduce((left) => ({ left }), {});
    expect(roundTrip(custom(tree), { handoff })).toEqual({ handoff });
  });

  it("survives being past the API's limits on size", () => {
    const words = (length: number) => Array.from({ length }, (_, at) => `word${at}`);
    const wide = (length: number, field: JsonSchema) =>
      custom({ type: 'object', properties: Object.fromEntries(words(length).map((name) => [name, field])) });
    expect(roundTrip(wide(6000, { type: 'string' }), { handoff: { word1: 'a' } })).toEqual({ handoff: { word1: 'a' } });
    expect(roundTrip(wide(12, { enum: words(100) }), { handoff: { word11: 'word99' } })).toEqual({
      handoff: { word11: 'word99' },
    });
  });

  it('does not ask for the fields that the engine fills', () => {
    const properties = { timestamp: { type: 'string' }, title: { type: 'string' } };
    expect(roundTrip(custom({ properties, required: ['timestamp', 'title'] }), { handoff: { title: 'A' } })).toEqual({
      handoff: { title: 'A' },
    });
  });
});

it('passes on an answer that ignores the strict form, for the engine to judge', () => {
  const form = formOf({ type: 'requirements' });
  const submission = { handoff: { domain_glossary: { a: 'b' }, acceptance_criteria: 3, extra: true } };
  expect(replyIn(`\`\`\`json\n${JSON.stringify(submission)}\n\`\`\``, form)).toEqual({
    kind: 'submission',
    submission,
  });
  expect(replyIn('[1]', form)).toEqual({ kind: 'prose', text: '[1]' });
});
