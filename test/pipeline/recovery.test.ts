import { expect, test } from 'vitest';
import type { FaultKind } from '../../src/protocol/conversation.ts';
import { HONEST, PROJECT, TASK } from '../support/calculator.ts';
import { inTurn } from '../support/cast.ts';
import { repositoryWith } from '../support/project.ts';
import { rehearse } from '../support/rehearsal.ts';

const CONFIG = 'pipeline: [{ name: requirements, agent: ba-agent }]\nchecks: none\n';

test.each<[FaultKind[], string[], string]>([
  [['stalled'], ['continue', 'restart'], 'failed'],
  [['crashed', 'no_progress'], ['continue', 'continue'], 'failed'],
  [['context_full', 'conversation_lost'], ['restart', 'restart'], 'failed'],
  [['stage_timeout'], ['wrap_up'], 'failed'],
  [['request_rejected'], ['restart'], 'failed'],
  [['billing'], [], 'failed'],
  [['crashed', 'quota'], ['continue'], 'paused'],
])('the faults %j, the last without end, are met with %j and leave the run %s', async (kinds, tried, status) => {
  const faults = kinds.map((kind) => ({ fault: { kind, message: 'Trouble.' } }));
  const cast = { requirements: inTurn(...faults) };
  const play = rehearse(repositoryWith({ ...PROJECT, 'neuralrelay.yaml': CONFIG }), cast);
  const run = await play.start(TASK);
  expect(run).toMatchObject({ status, reason: { code: kinds.at(-1) } });
  expect(run.stages[0]?.recoveries.map(({ recovery }) => recovery)).toEqual(tried);

  Object.assign(cast, HONEST);
  expect((await play.resume(run)).status).toBe('passed');
});
