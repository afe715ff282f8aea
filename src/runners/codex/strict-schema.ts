// Codex sends its output schema as strict: every property required, no others allowed, and few keywords. So a
// submission travels in a form of its own, and is turned back before the engine reads it.

import type { Reply } from '../../protocol/conversation.ts';
import type { JsonSchema } from '../../protocol/plan.ts';
import { ENGINE_FIELDS } from '../../protocol/submission.ts';
import { isRecord } from '../../support/is-record.ts';
import type { AgentRequest } from '../runner.ts';
import { type Shape, shapeOf } from './shape.ts';

const AS_JSON = 'Write this value as JSON, inside the string.';

export interface StrictForm {
  schema: JsonSchema;
  /** The agent's last message, as the submission that it stands for or as prose. */
  read(text: string): Reply;
}

export function strictForm({ schema, handoffSchema }: Pick<AgentRequest, 'schema' | 'handoffSchema'>): StrictForm {
  const properties = { ...(schema.properties as JsonSchema), handoff: withoutEngineFields(handoffSchema) };
  const shape = shapeOf({ ...schema, properties }, handoffSchema);
  return {
    schema: schemaOf(shape),
    read(text) {
      // A provider that ignores the schema may let its model put a fence round the answer.
      const answer = parsed(text.trim().replace(/^```(?:json)?\n([\s\S]*)\n```$/, '$1'));
      return isRecord(answer) ? { kind: 'submission', submission: restored(answer, shape) } : { kind: 'prose', text };
    },
  };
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

function schemaOf(shape: Shape): JsonSchema {
  const described = shape.description ? { description: shape.description } : {};
  switch (shape.is) {
    case 'scalar':
      return { ...shape.schema, ...described };
    case 'list':
      return { type: 'array', items: schemaOf(shape.item), ...shape.bounds, ...described };
    case 'map':
      return { type: 'array', items: closed({ key: { type: 'string' }, value: schemaOf(shape.value) }), ...described };
    case 'json':
      return { type: 'string', description: `${shape.description ?? ''} ${AS_JSON}`.trim() };
    case 'record': {
      const fields = shape.fields.map(({ name, optional, shape: inner }) => {
        return [name, optional ? { anyOf: [schemaOf(inner), { type: 'null' }] } : schemaOf(inner)] as const;
      });
      return { ...closed(Object.fromEntries(fields)), ...described };
    }
  }
}

function closed(properties: Record<string, JsonSchema>): JsonSchema {
  return { type: 'object', properties, required: Object.keys(properties), additionalProperties: false };
}

/** What does not have its shape is passed on untouched, for the engine to find fault with. */
function restored(value: unknown, shape: Shape): unknown {
  switch (shape.is) {
    case 'scalar':
      return value;
    case 'json':
      return typeof value === 'string' ? parsed(value) : value;
    case 'list':
      return Array.isArray(value) ? value.map((item) => restored(item, shape.item)) : value;
    case 'map':
      if (!Array.isArray(value) || !value.every(isPair)) return value;
      return Object.fromEntries(value.map((pair) => [pair.key, restored(pair.value, shape.value)]));
    case 'record': {
      if (!isRecord(value)) return value;
      const entries = Object.entries(value).flatMap(([name, inner]) => {
        const field = shape.fields.find((one) => one.name === name);
        if (field?.optional && inner === null) return [];
        return [[name, field ? restored(inner, field.shape) : inner] as const];
      });
      return Object.fromEntries(entries);
    }
  }
}

function isPair(value: unknown): value is { key: string; value: unknown } {
  return isRecord(value) && typeof value.key === 'string';
}

function parsed(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return text;
  }
}
