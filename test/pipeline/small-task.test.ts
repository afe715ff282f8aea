import { expect, it } from 'vitest';
import { isSmallAndClear } from '../../src/pipeline/small-task.ts';
import { calculator, NO_CHECKS, pipeline, stagesRun } from '../support/runs.ts';

const SMALL = 'double(-2) gives 4, and should give -4';

it.each([
  SMALL,
  'Fix the typo in README.md',
  'Calling `parse` on an empty file raises KeyError. I expected an empty dict.',
  'The --dry-run flag prints nothing when there are no jobs',
])('needs no analyst for: %s', (task) => {
  expect(isSmallAndClear(task)).toBe(true);
});

it.each([
  'Make it faster',
  'Add double(n)',
  'The page should look nicer',
  'checkPassword() should reject short ones',
  'Rewrite parse() so that it returns a tree',
  `export() should do all this:\n${'- one more thing\n'.repeat(6)}`,
  `${SMALL}. ${'And there is more. '.repeat(100)}`,
])('needs one for: %s', (task) => {
  expect(isSmallAndClear(task)).toBe(false);
});

it.each([
  ['the default', NO_CHECKS, undefined, 'implementation'],
  ['the full template', NO_CHECKS, 'full', 'requirements'],
  ['a config that names its stages', pipeline('requirements', 'implementation') + NO_CHECKS, undefined, 'requirements'],
])('begins a small task under %s with the right stage', async (_, config, template, first) => {
  const play = calculator(config);
  const run = await play.start(SMALL, { pipeline: template });
  expect(stagesRun(run)[0]).toBe(first);
  expect(run.stages.find(({ name }) => name === 'implementation').result.file).toBe('02-dev-agent.json');
  expect(run.claims[0]).toMatchObject({ id: 'AC1', stage: first });
});
