import { afterEach, expect, test, vi } from 'vitest';
import type { Activity } from '../../src/protocol/conversation.ts';
import { sendMonitored } from '../../src/runners/monitor.ts';
import type { AgentRequest, Runner } from '../../src/runners/runner.ts';

const MINUTE = 60_000;
const LIMITS = { stallMs: MINUTE, commandMs: MINUTE, remainingMs: 5 * MINUTE, stageMs: 5 * MINUTE };

afterEach(() => void vi.useRealTimers());

test("a prompt may wait longer than the stage's limits, which hold again once it is answered", async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'performance'] });
  let report = (_: Activity): void => {};
  let ended = false;
  const runner: Runner = {
    check: async () => '',
    async send(_, listener, signal) {
      report = (activity) => listener.onActivity(activity);
      await new Promise((resolve) => signal.addEventListener('abort', resolve));
      ended = true;
      return { reply: { kind: 'fault', fault: { kind: 'stopped', message: '' } }, reported: null };
    },
  };
  const watch = {
    limits: LIMITS,
    onActivity() {},
    onRead() {},
    async beforeWrite() {},
    signal: new AbortController().signal,
  };
  const ending = sendMonitored(runner, {} as AgentRequest, watch);

  report({ type: 'phase_changed', phase: 'permission' });
  await vi.advanceTimersByTimeAsync(10 * MINUTE);
  report({ type: 'tool_started', call: { id: 'call', tool: 'Bash', effect: 'any', summary: 'make' } });
  await vi.advanceTimersByTimeAsync(MINUTE);
  expect(ended).toBe(false);

  await vi.advanceTimersByTimeAsync(2 * MINUTE);
  expect((await ending).reply).toMatchObject({ fault: { kind: 'stalled' } });
});

test('a call may wait for the engine past the limits, and an engine that fails ends the agent', async () => {
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval', 'setTimeout', 'performance'] });
  const seen: string[] = [];
  const runner: Runner = {
    check: async () => '',
    async send(_, listener, signal) {
      for (const id of ['slow', 'failing', 'later']) {
        const ready = listener.beforeWrite({ id, tool: 'Edit', effect: 'edit', summary: id });
        seen.push(`${await ready.then(() => 'runs').catch(() => 'held')}${signal.aborted ? ', ended' : ''}`);
      }
      return { reply: { kind: 'prose', text: '' }, reported: null };
    },
  };
  const beforeWrite = async ({ id }) => {
    if (id === 'failing') throw new Error('The disk is full.');
    await new Promise((resolve) => setTimeout(resolve, 10 * MINUTE));
  };
  const watch = { limits: LIMITS, onActivity() {}, onRead() {}, beforeWrite, signal: new AbortController().signal };
  const ending = sendMonitored(runner, {} as AgentRequest, watch).catch((error) => error.message);
  await vi.advanceTimersByTimeAsync(10 * MINUTE);

  expect([await ending, seen]).toEqual(['The disk is full.', ['runs', 'held, ended', 'held, ended']]);
});
