import { expect, it } from 'vitest';
import { customProblems, schemaFaults } from '../../src/protocol/custom-schema.ts';

it('names every problem by its path', () => {
  const schema = {
    required: ['summary'],
    additionalProperties: false,
    properties: { pages: { items: { $ref: '#/$defs/page' }, minItems: 3 }, kind: { enum: ['a', 'b'] } },
    $defs: { page: { required: ['title'], properties: { 'words/min': { type: ['integer', 'null'] } } } },
  };
  expect(customProblems(schema, { pages: [{}, { title: '', 'words/min': '3' }], kind: 'c', extra: 1 })).toEqual([
    'handoff.summary: is missing',
    'handoff.extra: is not allowed',
    'handoff.pages: must not have fewer than 3 items',
    'handoff.pages[0].title: is missing',
    'handoff.pages[1].words/min: expected integer or null, got "3"',
    'handoff.kind: expected one of "a", "b", got "c"',
  ]);
});

it.each([
  ['http://json-schema.org/draft-07/schema#', { items: [{ type: 'string' }] }],
  ['https://json-schema.org/draft-07/schema', { items: [{ type: 'string' }] }],
  ['https://json-schema.org/draft/2019-09/schema', { unevaluatedItems: { type: 'string' } }],
  ['https://json-schema.org/draft/2020-12/schema', { prefixItems: [{ type: 'string' }] }],
])('follows the keywords of %s', ($schema, pair) => {
  const schema = { $schema, properties: { pair } };
  expect(schemaFaults(schema)).toEqual([]);
  expect(customProblems(schema, { pair: ['a'] })).toEqual([]);
  expect(customProblems(schema, { pair: [1] })).toEqual(['handoff.pair[0]: expected string, got 1']);
});

it('tolerates unknown keywords, formats and escapes, and still checks the rest', () => {
  const schema = { $async: true, 'x-owner': 'docs', properties: { id: { format: 'ticket', pattern: '^a\\_\\d$' } } };
  expect(schemaFaults(schema)).toEqual([]);
  expect(customProblems(schema, { id: 'a_1' })).toEqual([]);
  expect(customProblems(schema, { id: 'b' })).toEqual(['handoff.id: must match pattern "^a\\_\\d$"']);
});

it('keeps two schemas with one $id apart', () => {
  expect(customProblems({ $id: 'urn:x:same', required: ['a'] }, {})).toEqual(['handoff.a: is missing']);
  expect(customProblems({ $id: 'urn:x:same', required: ['b'] }, {})).toEqual(['handoff.b: is missing']);
});

it("keeps an agent's escape sequences out of its messages", () => {
  expect(customProblems({ additionalProperties: false }, { '\u001b[2Ja': 1 })).toEqual(['handoff.a: is not allowed']);
});
