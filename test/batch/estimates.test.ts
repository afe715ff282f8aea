import { expect, it } from 'vitest';
import { openBatch } from '../../src/batch/open.ts';
import { prepareBatch } from '../../src/batch/prepare.ts';
import { requestMaker } from '../../src/cli/batch-request.ts';
import { crew } from './crew.ts';

it('estimates each task by its own text, though they share a pipeline', async () => {
  const list = '- Fix a typo in README.md\n- Rewrite the login and migrate every session to the new architecture';
  const { root, request } = crew(list);
  const batch = await openBatch(request());
  await prepareBatch(batch, request(), requestMaker({}, root));
  const [small, large] = batch.tasks.map(({ estimate }) => estimate);
  expect(large.usualUsd).toBeGreaterThan(2 * small.usualUsd);
});
