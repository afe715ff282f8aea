// A run whose runner changes part way.
import { expect, it } from 'vitest';
import type { RunnerName, Stage } from '../../../src/protocol/plan.ts';
import { swapAtResume, swapAtStart } from '../../../src/runners/session/choice.ts';
import { HONEST, PROJECT, TASK } from '../../support/calculator.ts';
import { inTurn, type Player } from '../../support/cast.ts';
import { repositoryWith } from '../../support/project.ts';
import { rehearse } from '../../support/rehearsal.ts';

const project = (stage = '') =>
  repositoryWith({
    ...PROJECT,
    'neuralrelay.yaml': `checks: none\npipeline: [{ name: implementation, agent: dev-agent${stage} }]\n`,
  });
const developer = HONEST.implementation as Player;

it.each<[RunnerName, boolean, boolean, string | undefined, string | undefined]>([
  ['claude', true, true, 'session', 'session'],
  ['claude', true, false, undefined, undefined],
  ['claude', false, true, undefined, undefined],
  ['session', true, false, undefined, undefined],
  ['session', false, false, undefined, 'claude'],
  ['external', true, true, undefined, undefined],
])('%s, in a session: %s, no login: %s, starts on %s and resumes on %s', async (runner, inSession, noLogin, ...to) => {
  const stages = [{ runner } as Stage];
  const here = { inSession, childLacksLogin: async () => noLogin };
  expect([(await swapAtStart(stages, here))?.to, (await swapAtResume(stages, here))?.to]).toEqual(to);
});

it('gives an answer to a new conversation, with the brief, where the runner has changed', async () => {
  const asks = { submit: { blocked: { reason: 'The task is unclear.', questions: ['Which numbers?'] } } };
  const rehearsal = rehearse(project(), { implementation: inTurn(asks, developer) });
  const paused = await rehearsal.start(TASK);
  const moved = await rehearsal.resume(paused, { runners: { implementation: 'session' } });
  expect(moved).toMatchObject({ status: 'paused', plan: { stages: [{ runner: 'session' }] } });

  expect(await rehearsal.resume(moved, { answer: 'Whole ones.' })).toMatchObject({ status: 'passed' });
  expect(rehearsal.requests[1]).toMatchObject({
    conversation: { isNew: true },
    message: expect.stringMatching(/^Pipeline: .*Whole ones\..*submit tool/s),
  });
});

it('takes back a stage that was handed out', async () => {
  const rehearsal = rehearse(project(', runner: external'), { implementation: developer });
  const paused = await rehearsal.start(TASK);
  expect(await rehearsal.resume(paused, { runners: { implementation: 'claude' } })).toMatchObject({ status: 'passed' });
  expect(rehearsal.requests).toMatchObject([{ conversation: { isNew: true } }]);
});
