import { readFileSync } from 'node:fs';
import fc from 'fast-check';
import { describe, expect, it } from 'vitest';
import { isFiller } from '../../src/protocol/filler.ts';
import { publishedSchemas } from '../../src/protocol/json-schemas.ts';
import { HANDOFF_TYPES } from '../../src/protocol/plan.ts';
import { readSubmission } from '../../src/protocol/submission.ts';
import { packageFile } from '../../src/support/package-files.ts';
import { bug, review, testing } from '../support/calculator.ts';

const TESTING = { type: 'test_to_review' };

describe('reading a submission', () => {
  it('takes null for absent, and drops fields that it does not know', () => {
    const raw = {
      handoff: testing({ bugs_found: [bug({ tests: null, category: 'x' })], tokens_used: 1 }),
      outcomes: null,
      blocked: null,
    };
    expect(readSubmission(raw, TESTING)).toEqual({
      kind: 'handoff',
      problems: [],
      submission: {
        handoff: { ...TESTING, fields: testing({ bugs_found: [bug()] }) },
        outcomes: [],
        testChanges: [],
        keyContext: [],
      },
    });
  });

  it('keeps every bug that is described, and says what is wrong with it', () => {
    const { problems, submission } = readSubmission(
      { handoff: testing({ bugs_found: [bug({ severity: 'huge' }), bug(), 7] }) },
      TESTING,
    );
    expect(problems).toEqual([
      expect.stringMatching(/^handoff.bugs_found\[0\].severity: .*"critical"/),
      expect.stringContaining('[2]'),
    ]);
    expect(submission.handoff.fields.bugs_found).toEqual([bug({ severity: 'high' }), bug()]);
  });

  it('keeps no score that is out of range', () => {
    const { submission } = readSubmission({ handoff: review({ quality_score: 0 }) }, { type: 'review_final' });
    expect(submission.handoff.fields).not.toHaveProperty('quality_score');
  });

  it.each([
    [{ blocked: { reason: 'No database.' } }, 'blocked'],
    [{ handoff: testing(), blocked: { reason: 'Unsure.', questions: ['Which?'] } }, 'blocked'],
    [{ handoff: testing(), blocked: { reason: 'Not blocked.', questions: [] } }, 'handoff'],
    [{ blocked: true }, 'unusable'],
    [testing(), 'unusable'],
    [[], 'unusable'],
  ])('reads %j as %s', (raw, kind) => {
    expect(readSubmission(raw, TESTING).kind).toBe(kind);
  });

  it('finds a problem in any JSON that is not a handoff, and never throws', () => {
    const handoff = fc.dictionary(fc.constantFrom(...Object.keys({ ...testing(), ...review() })), fc.jsonValue(), {
      maxKeys: 3,
    });
    fc.assert(
      fc.property(fc.record({ handoff, outcomes: fc.jsonValue() }), fc.constantFrom(...HANDOFF_TYPES), (raw, type) => {
        expect(readSubmission(raw, { type }).problems).not.toEqual([]);
      }),
      { seed: 7, numRuns: 300 },
    );
  });
});

describe('filler', () => {
  it.each([
    'placeholder one',
    'TBD',
    'Coverage gap #2',
    'N/A',
    'Not applicable.',
    'More edge cases needed',
    '...........',
    'lorem ipsum',
  ])('is %j', (text) => {
    expect(isFiller(text)).toBe(true);
  });

  it.each([
    'Not applicable: docs only',
    'f(a, b) === f(b, a)',
    'x >= 0',
    'The placeholder is not translated',
    'TODO comments are not parsed',
    '負の数は未テストです',
  ])('is not %j', (text) => {
    expect(isFiller(text)).toBe(false);
  });
});

it.each(Object.entries(publishedSchemas()))('schemas/%s is what `npm run schemas` writes', (name, schema) => {
  expect(JSON.parse(readFileSync(packageFile('schemas', name), 'utf8'))).toEqual(schema);
});
