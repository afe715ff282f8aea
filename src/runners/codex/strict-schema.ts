// Reduces any JSON Schema to the few forms that strict structured output can carry: every property required, no others
// allowed, and few keywords. A form may allow more than its schema does, since the engine validates against the schema.

import type { Reply } from '../../protocol/conversation.ts';
import type { JsonSchema } from '../../protocol/plan.ts';
import { ENGINE_FIELDS } from '../../protocol/submission.ts';
import { succeeds } from '../../support/errors.ts';
import { fieldsOf, isRecord } from '../../support/loose.ts';
import type { AgentRequest } from '../runner.ts';

export interface StrictForm {
  schema: JsonSchema;
  /** Turns a value back. One that does not have the form is passed on untouched, for the engine to find fault with. */
  restore(value: unknown): unknown;
}

/** What has no other form travels as JSON inside a string. */
const AS_JSON: StrictForm = {
  schema: { type: 'string', description: 'Write this value as JSON, inside the string.' },
  restore: (value) => (typeof value === 'string' && succeeds(() => JSON.parse(value)) ? JSON.parse(value) : value),
};

// The API allows 10 levels, 5,000 properties, 1,000 enum values and 120,000 characters of names and values.
// Properties and enum values are charged, in characters, to one allowance that keeps within all three totals.
const DEEPEST = 9;
const ALLOWANCE = 90_000;
const PROPERTY_COST = 60;
const ENUM_VALUE_COST = 100;
/** A longer enum has a further limit of its own. */
const LONGEST_ENUM = 250;

const SCALARS = ['string', 'number', 'integer', 'boolean', 'null'];
/** With any of these, `properties` and `items` no longer tell all that a value may need to hold. */
const COMPOSING =
  'allOf anyOf oneOf not if dependencies dependentRequired dependentSchemas patternProperties minProperties prefixItems $ref $dynamicRef $recursiveRef'.split(
    ' ',
  );

interface Walk {
  /** What a `$ref` points into. */
  document: JsonSchema;
  left: number;
}

export function strictForm({ schema, handoffSchema }: Pick<AgentRequest, 'schema' | 'handoffSchema'>): StrictForm {
  const properties = { ...fieldsOf(schema.properties), handoff: withoutEngineFields(handoffSchema) };
  return formAt({ ...schema, properties }, 0, { document: handoffSchema, left: ALLOWANCE });
}

/** The agent's last message, as the submission that it stands for or as prose. */
export function replyIn(text: string, form: StrictForm): Reply {
  // A provider that ignores the schema may let its model put a fence round the answer.
  const answer = AS_JSON.restore(text.trim().replace(/^```(?:json)?\n([\s\S]*)\n```$/, '$1'));
  return isRecord(answer) ? { kind: 'submission', submission: form.restore(answer) } : { kind: 'prose', text };
}

/** A user's schema may require them, and a strict one would then make the agent invent them. */
function withoutEngineFields(schema: JsonSchema): JsonSchema {
  if (!isRecord(schema.properties)) return schema;
  const isAgents = (name: string): boolean => !ENGINE_FIELDS.includes(name);
  return {
    ...schema,
    properties: Object.fromEntries(Object.entries(schema.properties).filter(([name]) => isAgents(name))),
    required: Array.isArray(schema.required) ? schema.required.filter(isAgents) : [],
  };
}

function formAt(given: unknown, depth: number, walk: Walk): StrictForm {
  const schema = resolved(fieldsOf(given), walk.document);
  const form = structureOf(schema, depth, walk);
  const said = [schema.description, form.schema.description].filter((text) => typeof text === 'string');
  const description = said.join(' ').trim();
  return description ? { ...form, schema: { ...form.schema, description } } : form;
}

function structureOf(schema: JsonSchema, depth: number, walk: Walk): StrictForm {
  if (COMPOSING.some((keyword) => keyword in schema)) return AS_JSON;
  const types = typesOf(schema);
  if (types.length > 0 && types.every((type) => SCALARS.includes(type))) return scalar(schema, types, walk);
  // The limit on depth also ends a schema that refers to itself.
  if (types.length !== 1 || depth >= DEEPEST || valuesOf(schema)) return AS_JSON;
  if (types[0] === 'object') return object(schema, depth, walk);
  const item = formAt(schema.items, depth + 1, walk);
  return {
    schema: { type: 'array', items: item.schema, ...only(schema, ['minItems', 'maxItems']) },
    restore: (value) => (Array.isArray(value) ? value.map((one) => item.restore(one)) : value),
  };
}

function valuesOf(schema: JsonSchema): unknown[] | undefined {
  if ('const' in schema) return [schema.const];
  return Array.isArray(schema.enum) ? schema.enum : undefined;
}

function typesOf(schema: JsonSchema): string[] {
  if (schema.type !== undefined) return [schema.type].flat().map(String);
  if ('properties' in schema) return ['object'];
  return [...new Set(valuesOf(schema)?.map((value) => (value === null ? 'null' : typeof value)))];
}

function scalar(schema: JsonSchema, types: string[], walk: Walk): StrictForm {
  const values = valuesOf(schema);
  const listed = values && values.length <= LONGEST_ENUM && afford(walk, values, ENUM_VALUE_COST);
  const type = types.length === 1 ? types[0] : types;
  const strict = { type, ...(listed && { enum: values }), ...only(schema, ['minimum', 'maximum']) };
  return { schema: strict, restore: (value) => value };
}

function object(schema: JsonSchema, depth: number, walk: Walk): StrictForm {
  const properties = fieldsOf(schema.properties);
  const names = Object.keys(properties);
  const required: string[] = Array.isArray(schema.required) ? schema.required : [];
  const others = schema.additionalProperties;
  const typesOthers = Object.keys(fieldsOf(others)).length > 0;
  if (required.some((name) => !names.includes(name))) return AS_JSON;
  if (names.length === 0) return typesOthers && depth + 1 < DEEPEST ? pairs(formAt(others, depth + 2, walk)) : AS_JSON;
  if (typesOthers || !afford(walk, names, PROPERTY_COST)) return AS_JSON;
  const fields = names.map((name): [string, StrictForm] => {
    const form = formAt(properties[name], depth + 1, walk);
    return [name, required.includes(name) ? form : optional(form)];
  });
  return record(new Map(fields));
}

function record(fields: ReadonlyMap<string, StrictForm>): StrictForm {
  const properties = Object.fromEntries([...fields].map(([name, { schema }]) => [name, schema]));
  return {
    schema: closed(properties),
    restore(value) {
      if (!isRecord(value)) return value;
      const entries = Object.entries(value).map(([name, inner]) => {
        const field = fields.get(name);
        return [name, field ? field.restore(inner) : inner];
      });
      return Object.fromEntries(entries.filter(([, inner]) => inner !== undefined));
    },
  };
}

/** Null stands for a field that is left out. */
function optional(form: StrictForm): StrictForm {
  return {
    schema: { anyOf: [form.schema, { type: 'null' }] },
    restore: (value) => (value === null ? undefined : form.restore(value)),
  };
}

/** An object with keys of the agent's choosing travels as a list of pairs. */
function pairs(form: StrictForm): StrictForm {
  const isPair = (one: unknown): one is { key: string; value: unknown } => isRecord(one) && typeof one.key === 'string';
  return {
    schema: { type: 'array', items: closed({ key: { type: 'string' }, value: form.schema }) },
    restore(list) {
      if (!Array.isArray(list) || !list.every(isPair)) return list;
      return Object.fromEntries(list.map(({ key, value }) => [key, form.restore(value)]));
    },
  };
}

function closed(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** Whether these literals can go in the schema, where the API takes none with a quote or a line break. */
function afford(walk: Walk, literals: readonly unknown[], costOfEach: number): boolean {
  const texts = literals.map(String);
  const cost = texts.reduce((sum, text) => sum + costOfEach + text.length, 0);
  if (cost > walk.left || texts.some((text) => /["\n]/.test(text))) return false;
  walk.left -= cost;
  return true;
}

/** The target of a plain `$ref`. One that cannot be followed, or that adds keywords of its own, is left as it is. */
function resolved(schema: JsonSchema, document: JsonSchema): JsonSchema {
  const { $ref, description, title: _, ...added } = schema;
  if (typeof $ref !== 'string' || !/^#(\/|$)/.test($ref) || Object.keys(added).length > 0) return schema;
  const keys = $ref.split('/').slice(1);
  const target = keys.reduce<unknown>((node, key) => fieldsOf(node)[key], document);
  return isRecord(target) ? { ...target, description: description ?? target.description } : schema;
}

function only(schema: JsonSchema, keywords: readonly string[]): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}
