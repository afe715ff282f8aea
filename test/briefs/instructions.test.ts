import { expect, it } from 'vitest';
import { instructionsFor } from '../../src/briefs/instructions.ts';
import { previewRun } from '../../src/engine/preview.ts';
import { submissionSchema } from '../../src/protocol/json-schemas.ts';
import { envelopeOf } from '../../src/protocol/submission.ts';
import { planOf, withAgent } from '../config/load.ts';
import { folderWith } from '../support/project.ts';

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

it("tells only an agent of the user's own to write no handoff file", () => {
  const told = (plan: ReturnType<typeof planOf>) =>
    JSON.stringify(previewRun({ root: folderWith({}), task: 'Add it', command: 'start', plan })).includes(
      'no handoff file',
    );
  expect([told(planOf({})), told(planOf(withAgent('Write your handoff to a file.')))]).toEqual([false, true]);
});
