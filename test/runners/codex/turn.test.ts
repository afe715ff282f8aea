// Events that the scripted API cannot make Codex send. Their shapes are those of `codex app-server generate-ts`.
import { expect, it } from 'vitest';
import { Turn } from '../../../src/runners/codex/turn.ts';
import type { AgentRequest } from '../../../src/runners/runner.ts';

function begunTurn(): Turn {
  const listener = { onActivity() {}, onOutput() {}, onRead() {}, async beforeWrite() {} };
  const turn = new Turn({ model: 'm', maxTurns: 1, prices: {} } as AgentRequest, listener);
  turn.hear('turn/started', { turn: { id: 't', status: 'inProgress' } });
  return turn;
}

it('takes a message that is sent while the agent works for no answer', () => {
  const turn = begunTurn();
  const item = { type: 'agentMessage', id: 'a', text: 'Which?', phase: 'final_answer', delivery: 'async' };
  const count = { totalTokens: 2, inputTokens: 1, cachedInputTokens: 0, outputTokens: 1 };
  turn.hear('item/completed', { item });
  turn.hear('thread/tokenUsage/updated', { turnId: 't', tokenUsage: { total: count, last: count } });
  expect([turn.answer, turn.fault?.kind]).toEqual([undefined, 'turn_limit']);
});

it('remembers when a spent limit ends, whatever is then told of others', () => {
  const turn = begunTurn();
  const tell = (rateLimits: object) => turn.hear('account/rateLimits/updated', { rateLimits });
  tell({ limitId: 'codex', secondary: { usedPercent: 100, resetsAt: 1_900_000_000 } });
  tell({ limitId: 'codex', primary: { usedPercent: 5, resetsAt: 1_800_000_000 }, secondary: null });
  tell({ limitId: 'other', secondary: { usedPercent: 5, resetsAt: 2_000_000_000 } });
  const error = { message: 'Spent.', codexErrorInfo: 'usageLimitExceeded' };
  turn.hear('turn/completed', { turn: { id: 't', status: 'failed', error } });
  expect(turn.fault).toMatchObject({ kind: 'quota', resetsAt: '2030-03-17T17:46:40.000Z' });
});

it('takes a broken stream for an outage, though Codex gives it no class', () => {
  const turn = begunTurn();
  const error = { message: 'stream disconnected before completion: idle timeout', codexErrorInfo: 'other' };
  turn.hear('turn/completed', { turn: { id: 't', status: 'failed', error } });
  expect(turn.fault?.kind).toBe('service_unavailable');
});
