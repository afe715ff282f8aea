// The service's side of strict structured output, from its documented rules and with none of the code under test.

export interface StrictSchema {
  type?: string | string[];
  description?: string;
  properties?: Record<string, StrictSchema>;
  required?: string[];
  additionalProperties?: unknown;
  items?: StrictSchema;
  anyOf?: StrictSchema[];
  enum?: unknown[];
}

const KEYWORDS =
  'type description properties required additionalProperties items anyOf enum const pattern format multipleOf minimum maximum exclusiveMinimum exclusiveMaximum minItems maxItems'.split(
    ' ',
  );

function nodesOf(schema: StrictSchema, depth: number): { schema: StrictSchema; depth: number }[] {
  const inner = [...Object.values(schema.properties ?? {}), ...(schema.items ? [schema.items] : [])];
  return [
    { schema, depth },
    ...inner.flatMap((child) => nodesOf(child, depth + 1)),
    ...(schema.anyOf ?? []).flatMap((branch) => nodesOf(branch, depth)),
  ];
}

function nodeFaults(schema: StrictSchema): (string | false)[] {
  const types = [schema.type].flat();
  const names = Object.keys(schema.properties ?? {});
  return [
    ...Object.keys(schema).map((keyword) => !KEYWORDS.includes(keyword) && `'${keyword}' is not permitted`),
    schema.type === undefined && schema.anyOf === undefined && 'a schema must have a type',
    types.includes('object') && schema.additionalProperties !== false && 'additionalProperties must be false',
    types.includes('array') && schema.items === undefined && 'an array must have items',
    names.some((name) => !schema.required?.includes(name)) && 'every property must be required',
    [...names, ...(schema.enum ?? [])].some((text) => /["\n]/.test(String(text))) && 'a literal has a quote or a break',
  ];
}

/** Why the service would refuse a schema. */
export function strictFaults(root: StrictSchema): string[] {
  const nodes = nodesOf(root, 0);
  const names = nodes.flatMap(({ schema }) => Object.keys(schema.properties ?? {}));
  const values = nodes.flatMap(({ schema }) => schema.enum ?? []);
  return [
    root.type !== 'object' && 'the root must be an object',
    nodes.some(({ depth }) => depth > 10) && 'more than 10 levels',
    names.length > 5000 && 'more than 5000 properties',
    values.length > 1000 && 'more than 1000 enum values',
    [...names, ...values].join('').length > 120_000 && 'more than 120000 characters',
    ...nodes.flatMap(({ schema }) => nodeFaults(schema)),
  ].filter((fault) => fault !== false);
}

/** A value as a model would write it, going by the schema that it is sent and nothing else. */
export function writtenTo(schema: StrictSchema, value: unknown): unknown {
  if (value === undefined) return null;
  const { anyOf, properties, items, description = '' } = schema;
  if (anyOf?.[0]) return writtenTo(anyOf[0], value);
  if (description.includes('as JSON')) return JSON.stringify(value);
  if (typeof value !== 'object' || value === null) return value;
  if (items) {
    const list = Array.isArray(value) ? value : Object.entries(value).map(([key, inner]) => ({ key, value: inner }));
    return list.map((item) => writtenTo(items, item));
  }
  const given = new Map(Object.entries(value));
  return Object.fromEntries(
    Object.entries(properties ?? {}).map(([name, inner]) => [name, writtenTo(inner, given.get(name))]),
  );
}
