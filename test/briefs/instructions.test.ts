import { expect, it } from 'vitest';
import { instructionsFor } from '../../src/briefs/instructions.ts';
import { submissionSchema } from '../../src/protocol/json-schemas.ts';
import { envelopeOf } from '../../src/protocol/submission.ts';
import { planOf } from '../config/load.ts';

it.each([
  ['requirements', ['key_context', 'blocked']],
  ['dev_to_test', ['outcomes', 'test_changes', 'key_context', 'commit_subject', 'blocked']],
  ['test_to_review', ['outcomes', 'test_changes', 'key_context', 'blocked']],
  ['review_final', ['outcomes', 'blocked']],
])('a stage that hands over %s is offered and told of %j alone', (type, fields) => {
  const plan = planOf({});
  const [stage] = plan.stages.filter(({ handoff }) => handoff.type === type);
  const told = instructionsFor(plan, { ...stage, instructions: '' });
  const all = ['outcomes', 'test_changes', 'key_context', 'commit_subject', 'blocked'];
  expect(all.filter((field) => told.includes(`\`${field}\``))).toEqual(fields);
  expect(told).not.toMatch(/<!--|\n{3}/);
  const { properties } = submissionSchema(stage.handoff, true, envelopeOf(stage));
  expect(Object.keys(properties ?? {})).toEqual(['handoff', ...fields]);
});
