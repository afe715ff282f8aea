import { createRequire } from 'node:module';
import type { Ajv, ErrorObject, Options, ValidateFunction } from 'ajv';
import { unique } from '../support/collections.ts';
import { errorMessage, orUndefined } from '../support/errors.ts';
import { isRecord } from '../support/loose.ts';
import { programFile } from '../support/package-files.ts';
import { oneLine } from '../support/text.ts';
import type { JsonSchema } from './plan.ts';

// Ajv is loaded at first use, because it is large and most pipelines have no schema of their own.
const library = (): typeof import('./ajv.program.ts') => createRequire(import.meta.url)(programFile('ajv'));

// Patterns written for other validators escape characters, as in `\_`, that JavaScript's Unicode mode refuses.
function tolerantRegExp(pattern: string, flags: string): RegExp {
  return orUndefined(() => new RegExp(pattern, flags)) ?? new RegExp(pattern);
}

const OPTIONS: Options = {
  allErrors: true,
  strict: false,
  validateFormats: false,
  validateSchema: false,
  verbose: true,
  ownProperties: true,
  logger: false,
  code: { regExp: Object.assign(tolerantRegExp, { code: 'tolerantRegExp' }) },
};

function validatorFor({ $schema = 'draft-07' }: JsonSchema): Ajv | undefined {
  if (typeof $schema !== 'string') return undefined;
  if ($schema.includes('2020-12')) return new (library().Ajv2020)(OPTIONS);
  if ($schema.includes('2019-09')) return new (library().Ajv2019)(OPTIONS);
  return /draft-0[67]|json-schema\.org\/schema#?$/.test($schema) ? new (library().Ajv)(OPTIONS) : undefined;
}

/** Ajv knows one spelling of each `$schema`, and with `$async` it would answer with a promise. */
function plain({ $schema: _dialect, $async: _async, ...schema }: JsonSchema): JsonSchema {
  return schema;
}

const compiled = new WeakMap<JsonSchema, ValidateFunction>();

function compile(schema: JsonSchema): ValidateFunction {
  const validate =
    compiled.get(schema) ?? (validatorFor(schema) ?? new (library().Ajv)(OPTIONS)).compile(plain(schema));
  compiled.set(schema, validate);
  return validate;
}

/** What is wrong with a submitted handoff, one line each, such as `handoff.pages[0].title: is missing`. */
export function customProblems(schema: JsonSchema, value: unknown): string[] {
  const validate = compile(schema);
  if (validate(value)) return [];
  const lines = explain(validate.errors ?? []).map(({ path, message }) =>
    oneLine(`handoff${pathText(path)}: ${message}`, 400),
  );
  return unique(lines);
}

interface Fault {
  path: string[];
  message: string;
}

/** Why a user's schema cannot be used, each reason with the path to its place in the schema. */
export function schemaFaults(schema: unknown): Fault[] {
  if (!isRecord(schema)) {
    return [{ path: [], message: 'expected a JSON Schema, such as { "type": "object", "properties": {} }.' }];
  }
  const ajv = validatorFor(schema);
  if (ajv === undefined) {
    const message = `$schema: expected draft-07, 2019-09 or 2020-12, got ${shown(schema.$schema)}.`;
    return [{ path: ['$schema'], message }];
  }
  if (schema.type !== undefined && ![schema.type].flat().includes('object')) {
    const message = `type: a handoff is an object, so expected "object", got ${shown(schema.type)}.`;
    return [{ path: ['type'], message }];
  }
  try {
    if (ajv.validateSchema(plain(schema)) !== true) return metaFaults(ajv.errors ?? []);
    const validate = ajv.compile(plain(schema));
    // A `$ref` that only leads back to itself compiles, and overflows the stack on first use.
    validate({});
    compiled.set(schema, validate);
    return [];
  } catch (error) {
    return [compileFault(schema, error)];
  }
}

const MOST_FAULTS = 200;

/** A meta-schema offers several forms for one keyword; the first and deepest complaint is the useful one. */
function metaFaults(errors: ErrorObject[]): Fault[] {
  const faults = explain(errors.slice(0, MOST_FAULTS)).map((fault) => ({ ...fault, key: pathText(fault.path) }));
  return faults
    .filter(({ key }, index) => faults.findIndex((other) => other.key === key) === index)
    .filter(({ key }) => !faults.some((other) => other.key.startsWith(`${key}.`) || other.key.startsWith(`${key}[`)))
    .map(({ key, path, message }) => ({ path, message: `${key.replace(/^\./, '')}: ${message}.` }));
}

function compileFault(schema: JsonSchema, error: unknown): Fault {
  if (error instanceof RangeError) return { path: [], message: 'the schema nests or refers to itself without end.' };
  if (!(error instanceof library().MissingRefError)) return { path: [], message: `${errorMessage(error)}.` };
  return {
    path: findReference(schema, error.missingRef) ?? [],
    message: `$ref: expected a part of this file, such as "#/$defs/name", but ${shown(error.missingRef)} is not in it.`,
  };
}

function findReference(node: unknown, target: string): string[] | undefined {
  if (typeof node !== 'object' || node === null) return undefined;
  for (const [key, child] of Object.entries(node)) {
    const isIt = key === '$ref' && typeof child === 'string' && target.endsWith(child.replace(/^\.\//, ''));
    const rest = isIt ? [] : findReference(child, target);
    if (rest !== undefined) return [key, ...rest];
  }
  return undefined;
}

function explain(errors: ErrorObject[]): Fault[] {
  // An `if` error only repeats that its `then` or `else` failed.
  return errors.filter(({ keyword }) => keyword !== 'if').map(explainOne);
}

function explainOne({ instancePath, keyword, params, message = 'is not valid', data }: ErrorObject): Fault {
  const path = instancePath
    .split('/')
    .slice(1)
    .map((segment) => segment.replaceAll('~1', '/').replaceAll('~0', '~'));
  const wanted = (what: string): Fault => ({ path, message: `expected ${what}, got ${shown(data)}` });
  switch (keyword) {
    case 'required':
      return { path: [...path, params.missingProperty], message: 'is missing' };
    case 'additionalProperties':
    case 'unevaluatedProperties':
      return { path: [...path, params.additionalProperty ?? params.unevaluatedProperty], message: 'is not allowed' };
    case 'type':
      return wanted([params.type].flat().join(' or '));
    case 'enum':
      return wanted(`one of ${(params.allowedValues as unknown[]).map(shown).join(', ')}`);
    case 'const':
      return wanted(shown(params.allowedValue));
    default:
      return { path, message: message.replace('NOT', 'not') };
  }
}

function shown(value: unknown): string {
  if (Array.isArray(value)) return 'an array';
  if (typeof value === 'object' && value !== null) return 'an object';
  return oneLine(JSON.stringify(value) ?? 'nothing', 80);
}

function pathText(path: string[]): string {
  return path.map((segment) => (/^\d+$/.test(segment) ? `[${segment}]` : `.${segment}`)).join('');
}
