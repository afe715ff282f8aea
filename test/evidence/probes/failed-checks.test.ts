import { expect, test } from 'vitest';
import { ADD, TASK, testFile } from '../../support/calculator.ts';
import { calculator, pipeline } from '../../support/runs.ts';

test('a step that an old red test keeps from running is said not to be checked', async () => {
  const files = {
    'package.json': JSON.stringify({ scripts: { test: 'node --test && node --check src/double.js && echo done' } }),
    'test/old.test.js': testFile(ADD, { 'was red already': 'assert.equal(add(1, 1), 3)' }),
  };
  const run = await calculator(pipeline('implementation'), {}, files).start(TASK);
  expect(run.findings.find(({ subject }) => subject === 'test: later steps')).toMatchObject({
    code: 'not_checked',
    message: expect.stringContaining('shows nothing of `node --check src/double.js`. '),
  });
});
