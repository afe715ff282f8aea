import { isNode, parseDocument } from 'yaml';
import { schemaFaults } from '../protocol/custom-schema.ts';
import { LIMITS } from '../protocol/limits.ts';
import type { JsonSchema } from '../protocol/plan.ts';
import { errorMessage } from '../support/errors.ts';
import { readText } from '../support/read-text.ts';
import { type Problems, quote } from './problems.ts';
import { nestsTooDeep, placesIn } from './yaml-tree.ts';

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
