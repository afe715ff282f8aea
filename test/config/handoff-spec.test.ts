import { describe, expect, it } from 'vitest';
import { publishedSchemas } from '../../src/protocol/json-schemas.ts';
import type { Files } from '../support/project.ts';
import { type Content, config, planOf, problemsOf, utf16, withAgent } from './load.ts';

const handoffOf = (files: Files) => planOf(files).stages[0]?.handoff;
const naming = (name: string, more?: Files) => withAgent(`Work.\n\n## Output\nSchema: \`${name}\`.\n`, more);
const withSchema = (schema: Content) => naming('my.schema.json', { 'schemas/my.schema.json': schema });

describe('the handoff type', () => {
  it('comes from the stage, else the front matter, else the Output heading', () => {
    const body = '## Output\nrequirements.schema.json';
    const files = withAgent(`---\nhandoff: Dev-To-Test\n---\n${body}`);
    expect(handoffOf(withAgent(body))).toEqual({ type: 'requirements' });
    expect(handoffOf(files)).toEqual({ type: 'dev_to_test' });
    const staged = config('pipeline: [{ name: a, agent: mine, handoff: schemas/review-final.schema.json }]');
    expect(handoffOf({ ...files, ...staged })).toEqual({ type: 'review_final' });
  });

  it.each([
    ['## Input\nrequirements.schema.json\n## Output\nreview-final.schema.json, not dev-to-test.schema.json', true],
    ['# Me\n## 4. Output format\n### Details\nSee [it](../schemas/review-final.schema.json).', true],
    ['## Output\n```sh\n# a comment\n```\n$ROOT\\schemas\\review-final.schema.json', true],
    ['Output\n------\nFollow review-final.schema.json.', true],
    ['## Output\nA summary.\n## Notes\nreview-final.schema.json', false],
    ['Your output follows review-final.schema.json', false],
  ])('is sought only under Output in %j', (body, isFound) => {
    expect(handoffOf(withAgent(body))).toEqual({ type: isFound ? 'review_final' : 'note' });
  });

  it("does not need the agent's own schema where the stage names another type", () => {
    const files = { ...naming('gone.schema.json'), ...config('pipeline: [{ name: a, agent: mine, handoff: note }]') };
    expect(handoffOf(files)).toEqual({ type: 'note' });
  });
});

describe("a project's schema named like a built-in one", () => {
  const file = 'dev-to-test.schema.json';
  const typeOf = (schema: unknown) => handoffOf(naming(file, { [`schemas/${file}`]: JSON.stringify(schema) }))?.type;
  const withFields = (fields: object) => ({ properties: { handoff_type: { const: 'dev_to_test' }, ...fields } });

  it('is the built-in type where it is a copy', () => {
    expect(typeOf(publishedSchemas()[file])).toBe('dev_to_test');
    expect(typeOf(withFields({ known_risks: { type: 'array' }, tokens_used: {} }))).toBe('dev_to_test');
  });

  it('is custom with a field or a type of its own', () => {
    expect(typeOf(withFields({ ticket: {} }))).toBe('custom');
    expect(typeOf(withFields({ files_changed: { items: { properties: { ticket: {} } } } }))).toBe('custom');
    expect(typeOf(withFields({ handoff_type: { const: 'mine' } }))).toBe('custom');
  });
});

describe('a custom schema', () => {
  const schema = { type: 'object', properties: { handoff_type: { const: 'docs_update' }, 'a b': { pattern: '\\d/' } } };

  it.each([
    JSON.stringify(schema),
    JSON.stringify(schema, null, '\t').replaceAll('\n', '\r\n'),
    utf16(JSON.stringify(schema, null, 2)),
  ])('is named by its handoff_type, however it was saved (%#)', (text) => {
    expect(handoffOf(withSchema(text))).toEqual({ type: 'custom', name: 'docs_update', schema });
  });

  it('is otherwise named by its file, which may lie anywhere in the project', () => {
    const files = withAgent('---\nhandoff: specs\\audit.json\n---\nWork.', { 'specs/audit.json': '{}' });
    expect(handoffOf(files)).toEqual({ type: 'custom', name: 'audit', schema: {} });
  });

  it.each([
    [naming('review-finl.schema.json'), /^agents\/mine.md:4:10: .*does not exist. Did you mean "review-final.schema/],
    [withAgent('---\nhandoff: ../../a.json\n---\nWork.'), /:2:10: .*is outside the project/],
    [withAgent('---\nhandoff: review\n---\nWork.'), /Did you mean "review_final"/],
    [withSchema('{\n  "type": "object"\n  "required": []\n}'), /^schemas\/my.schema.json:3:3: not valid JSON/],
    [withSchema('{\n  "type": “object”\n}'), /:2:11: not valid JSON at "“object”"/],
    [withSchema('{ "title": "a",\n  "title": "b" }'), /:2:3: .*given twice/],
    [withSchema(`\n${'{"a":'.repeat(40_000)}1${'}'.repeat(40_000)}`), /:2:\d+: expected at most 64 levels/],
    [withSchema('[]'), /expected a JSON Schema/],
    [withSchema('{ "type": "array" }'), /:1:11: type: a handoff is an object/],
    [withSchema('{ "properties": {\n  "a": { "type": "strng" } } }'), /:2:18: properties.a.type: expected one of/],
    [withSchema('{ "properties": {\n  "a": { "$ref": "#/$defs/b" } } }'), /:2:18: \$ref: .*"#\/\$defs\/b" is not in/],
    [withSchema('{\n"$ref": "other.schema.json" }'), /:2:9: \$ref: expected a part of this file/],
    [withSchema('{ "allOf": [{ "$ref": "#" }] }'), /refers to itself without end/],
    [withSchema('{ "properties": { "a": { "pattern": "(" } } }'), /Invalid regular expression/],
    [withSchema('{ "$schema": "http://json-schema.org/draft-04/schema#" }'), /expected draft-07, 2019-09 or 2020-12/],
    [withSchema('{ "properties": { "handoff_type": { "const": "../a" } } }'), /handoff_type to be a name/],
  ])('is refused with its place (%#)', (files, message) => {
    expect(problemsOf(files)).toEqual([expect.stringMatching(message)]);
  });
});
