// Reduces any JSON Schema to the few shapes that strict structured output can carry. A shape may allow more than its
// schema does, since the engine validates the answer against the schema itself.

import type { JsonSchema } from '../../protocol/plan.ts';
import { isRecord } from '../../support/is-record.ts';

export type Shape = { description?: string } & (
  | { is: 'scalar'; schema: JsonSchema }
  | { is: 'list'; item: Shape; bounds: JsonSchema }
  | { is: 'record'; fields: Field[] }
  /** An object with keys of the agent's choosing. It travels as a list of pairs. */
  | { is: 'map'; value: Shape }
  /** Anything else travels as JSON inside a string. */
  | { is: 'json' }
);

export interface Field {
  name: string;
  optional: boolean;
  shape: Shape;
}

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

export function shapeOf(schema: JsonSchema, document: JsonSchema): Shape {
  return shapeAt(schema, 0, { document, left: ALLOWANCE });
}

function shapeAt(given: unknown, depth: number, walk: Walk): Shape {
  if (!isRecord(given)) return { is: 'json' };
  const schema = resolved(given, walk.document);
  const description = typeof schema.description === 'string' ? schema.description : undefined;
  return { ...structureOf(schema, depth, walk), description };
}

function structureOf(schema: JsonSchema, depth: number, walk: Walk): Shape {
  if (COMPOSING.some((keyword) => keyword in schema)) return { is: 'json' };
  const types = typesOf(schema);
  if (types.length > 0 && types.every((type) => SCALARS.includes(type))) return scalar(schema, types, walk);
  // The limit on depth also ends a schema that refers to itself.
  if (types.length !== 1 || depth >= DEEPEST || valuesOf(schema)) return { is: 'json' };
  if (types[0] === 'object') return object(schema, depth, walk);
  return { is: 'list', item: shapeAt(schema.items, depth + 1, walk), bounds: only(schema, ['minItems', 'maxItems']) };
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

function scalar(schema: JsonSchema, types: string[], walk: Walk): Shape {
  const values = valuesOf(schema);
  const listed = values && values.length <= LONGEST_ENUM && afford(walk, values, ENUM_VALUE_COST);
  const type = types.length === 1 ? types[0] : types;
  return { is: 'scalar', schema: { type, ...(listed && { enum: values }), ...only(schema, ['minimum', 'maximum']) } };
}

function object(schema: JsonSchema, depth: number, walk: Walk): Shape {
  const properties = isRecord(schema.properties) ? schema.properties : {};
  const names = Object.keys(properties);
  const required: string[] = Array.isArray(schema.required) ? schema.required : [];
  const others = schema.additionalProperties;
  const typesOthers = isRecord(others) && Object.keys(others).length > 0;
  if (required.some((name) => !names.includes(name))) return { is: 'json' };
  if (names.length === 0) {
    const fits = typesOthers && depth + 1 < DEEPEST;
    return fits ? { is: 'map', value: shapeAt(others, depth + 2, walk) } : { is: 'json' };
  }
  if (typesOthers || !afford(walk, names, PROPERTY_COST)) return { is: 'json' };
  const fields = names.map((name) => ({
    name,
    optional: !required.includes(name),
    shape: shapeAt(properties[name], depth + 1, walk),
  }));
  return { is: 'record', fields };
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
  const target = keys.reduce<unknown>((node, key) => (isRecord(node) ? node[key] : undefined), document);
  return isRecord(target) ? { ...target, description: description ?? target.description } : schema;
}

function only(schema: JsonSchema, keywords: readonly string[]): JsonSchema {
  return Object.fromEntries(Object.entries(schema).filter(([keyword]) => keywords.includes(keyword)));
}
