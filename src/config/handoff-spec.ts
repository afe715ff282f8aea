import { join, posix } from 'node:path';
import { isNode, parseDocument } from 'yaml';
import { isFile, namesIn, projectPath } from '../project/paths.ts';
import { schemaFaults } from '../protocol/custom-schema.ts';
import { publishedSchemas } from '../protocol/json-schemas.ts';
import { LIMITS } from '../protocol/limits.ts';
import { HANDOFF_TYPES, type HandoffSpec, type HandoffType, type JsonSchema } from '../protocol/plan.ts';
import { errorMessage } from '../support/errors.ts';
import { readText } from '../support/read-text.ts';
import { type Problems, quote } from './problems.ts';
import { isName, type Mention, NAME_RULE } from './readers.ts';
import { didYouMean } from './spelling.ts';
import { nestsTooDeep, placesIn } from './yaml-tree.ts';

const fileNameOf = (type: HandoffType): string => `${type.replaceAll('_', '-')}.schema.json`;

/** The handoff type that a stage or an agent file names, by the type's name or by a schema file. */
export function resolveHandoff(wanted: Mention, root: string, problems: Problems): HandoffSpec | undefined {
  if (/\.json$/i.test(wanted.text)) return fromSchemaFile(wanted, root, problems);
  const type = HANDOFF_TYPES.find((name) => name === wanted.text.toLowerCase().replaceAll('-', '_'));
  if (type !== undefined) return { type };
  return wanted.reject(
    `handoff: expected ${HANDOFF_TYPES.join(', ')} or a schema file, got ${quote(wanted.text)}.` +
      didYouMean(wanted.text, [...HANDOFF_TYPES, ...projectSchemas(root)]),
  );
}

function projectSchemas(root: string): string[] {
  return namesIn(join(root, 'schemas')).filter((name) => name.endsWith('.json'));
}

function fromSchemaFile(wanted: Mention, root: string, problems: Problems): HandoffSpec | undefined {
  const written = wanted.text.replaceAll('\\', '/');
  const fileName = posix.basename(written);
  const builtIn = HANDOFF_TYPES.find((type) => fileNameOf(type) === fileName.toLowerCase());
  const places = written === fileName ? [`schemas/${fileName}`, fileName] : [written, `schemas/${fileName}`];
  const candidates = places.map((path) => projectPath(root, path));
  const file = candidates.flatMap((found) => ('path' in found ? join(root, found.path) : [])).find(isFile);

  if (file === undefined) {
    if (builtIn !== undefined) return { type: builtIn };
    const [fault] = candidates.flatMap((found) => ('fault' in found ? found.fault : []));
    const advice = didYouMean(fileName, [...projectSchemas(root), ...HANDOFF_TYPES.map(fileNameOf)]);
    return wanted.reject(
      `the schema ${quote(wanted.text)} ${fault ?? 'does not exist'}.` +
        (advice || ' Put it in schemas/, or give the stage "handoff: note".'),
    );
  }

  const schema = readSchema(file, problems);
  if (schema === undefined) return undefined;
  const declared = declaredType(schema);
  if (builtIn !== undefined && declared === builtIn && !hasOwnFields(schema, builtIn)) return { type: builtIn };
  const name = declared ?? fileName.replace(/(\.schema)?\.json$/i, '');
  if (typeof name === 'string' && isName(name)) return { type: 'custom', name, schema };
  const got = typeof name === 'string' ? quote(name) : JSON.stringify(name);
  return problems.at(file, 1, 1).reject(`expected the "const" of handoff_type to be ${NAME_RULE}, got ${got}.`);
}

function declaredType(schema: JsonSchema): unknown {
  const properties = schema.properties as Record<string, { const?: unknown; enum?: unknown[] }> | undefined;
  const field = properties?.handoff_type;
  return field?.const ?? (field?.enum?.length === 1 ? field.enum[0] : undefined);
}

function hasOwnFields(schema: JsonSchema, type: HandoffType): boolean {
  const ours = new Set(fieldNames(publishedSchemas()[fileNameOf(type)]));
  return fieldNames(schema).some((name) => !ours.has(name));
}

/** At any depth. */
function fieldNames(schema: unknown): string[] {
  if (typeof schema !== 'object' || schema === null) return [];
  const own = 'properties' in schema ? Object.keys(schema.properties ?? {}) : [];
  return [...own, ...Object.values(schema).flatMap(fieldNames)];
}

/** A user's JSON Schema, if it can be used to check a handoff. */
export function readSchema(file: string, problems: Problems): JsonSchema | undefined {
  const text = problems.attempt(() => readText(file, { what: 'schema', limitBytes: LIMITS.schemaBytes }));
  if (text === undefined) return undefined;

  // JSON is YAML, and this parser knows line numbers, which JSON.parse does not always give.
  const source = text.replace(/\u00a0|^\t+/gm, (blank) => ' '.repeat(blank.length));
  const placeAt = placesIn(source, file, problems);
  if (nestsTooDeep(source, placeAt)) return undefined;
  const document = parseDocument(source, { schema: 'json', prettyErrors: false });
  const [error] = document.errors;
  if (error !== undefined) {
    // The parser's own words are about YAML, so the message shows the text instead.
    const [near = ''] = source.slice(error.pos[0]).trimStart().split('\n', 1);
    const advice =
      error.code === 'DUPLICATE_KEY'
        ? 'This key is given twice: keep one.'
        : 'Check the commas, brackets and straight double quotes. JSON has no comments or code fences.';
    return placeAt(error.pos[0]).reject(`not valid JSON at ${near === '' ? 'the end' : quote(near)}. ${advice}`);
  }

  let schema: unknown;
  try {
    schema = document.toJS({ maxAliasCount: 0 });
  } catch (failure) {
    return placeAt(0).reject(`not valid JSON: ${errorMessage(failure)}.`);
  }
  const faults = schemaFaults(schema);
  for (const { path, message } of faults) {
    const node = document.getIn(path, true);
    placeAt(isNode(node) ? (node.range?.[0] ?? 0) : 0).reject(message);
  }
  return faults.length === 0 ? (schema as JsonSchema) : undefined;
}
