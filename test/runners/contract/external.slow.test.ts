// The external runner starts no agent, so little of the contract applies. test/e2e/external.test.ts has the rest.
import { expect, it } from 'vitest';
import { NO_USAGE } from '../../../src/protocol/usage.ts';
import { externalRunner } from '../../../src/runners/installed.ts';
import { git } from '../../support/project.ts';
import { type Harness, openTrial } from './harness.ts';

const external: Omit<Harness, 'refusals'> = {
  model: 'any',
  connect: async () => ({ runner: externalRunner, env: {}, cues: [], billed: () => NO_USAGE, close: async () => {} }),
};

it('hands out a brief and a follow-up alike, with no usage, activity or edit of its own', async () => {
  const trial = await openTrial(external, []);
  const handedOut = { reply: { kind: 'handed_out' }, reported: null };

  expect([await trial.send(), await trial.send()]).toEqual([handedOut, handedOut]);
  expect(trial.activities).toEqual([]);
  expect(git(trial.root, 'status', '--porcelain')).toBe('');
});
