import { expect, it } from 'vitest';
import { estimatesFor } from '../../src/batch/requests.ts';
import { loadPlan } from '../../src/config/plan.ts';
import { folderWith } from '../support/project.ts';

it('estimates each task by its own text, though they share a pipeline', () => {
  const root = folderWith({});
  const plan = loadPlan({ root, cwd: root });
  const tasks = ['Fix a typo in README.md', 'Rewrite the login and migrate every session to the new architecture'];
  const requests = new Map(tasks.map((task) => [{ key: task }, { root, plan, task, command: 'start' }]));
  const [small, large] = estimatesFor(requests).values();
  expect(large.usualUsd).toBeGreaterThan(2 * small.usualUsd);
});
