import type { Fault } from '../protocol/conversation.ts';
import { stopwatch } from '../support/stopwatch.ts';
import { faulty } from './faults.ts';
import { Health, type HealthLimits } from './health.ts';
import type { AgentRequest, Ending, Listener, Runner } from './runner.ts';

const TICK_MS = 200;

interface Watch extends Omit<Listener, 'onOutput'> {
  limits: HealthLimits;
  signal: AbortSignal;
}

/**
 * Sends a message, and ends the agent if it stalls, loops or runs out of time. If recording throws, as on a full
 * disk, the agent is ended too, since its work could no longer be recorded. Time that a call waits for
 * `beforeWrite` is not the agent's.
 */
export async function sendMonitored(runner: Runner, request: AgentRequest, watch: Watch): Promise<Ending> {
  const trouble = new AbortController();
  const signal = AbortSignal.any([watch.signal, trouble.signal]);
  const health = new Health();
  // Not the wall clock: a laptop that wakes from sleep has not watched an agent stall for hours.
  const elapsedMs = stopwatch();
  let tickedAt = 0;
  let fault: Fault | undefined;
  let failure: { error: unknown } | undefined;
  const holding = new Set<Promise<void>>();

  const examine = (): void => {
    fault ??= health.diagnose(watch.limits);
    if (fault) trouble.abort();
  };
  const timer = setInterval(() => {
    const now = elapsedMs();
    if (holding.size === 0) health.pass(now - tickedAt);
    tickedAt = now;
    examine();
  }, TICK_MS);
  const fail = (error: unknown): void => {
    failure ??= { error };
    trouble.abort();
  };
  const record = (write: () => void): void => {
    // What was recorded stays an unbroken beginning of what happened, so that a resume can add the rest.
    if (failure) return;
    try {
      write();
    } catch (error) {
      fail(error);
    }
  };
  const listener: Listener = {
    onRead: (text) => record(() => watch.onRead(text)),
    onOutput: () => health.hear(),
    onActivity(activity) {
      const isCutOff = activity.type === 'tool_ended' && activity.ran && signal.aborted;
      record(() => watch.onActivity(isCutOff ? { ...activity, cutOff: true } : activity));
      health.hear(activity);
      examine();
    },
    async beforeWrite(call) {
      if (failure) throw failure.error;
      const held = watch.beforeWrite(call).catch(fail);
      holding.add(held);
      await held;
      holding.delete(held);
      if (failure) throw (failure as { error: unknown }).error;
    },
  };

  try {
    const ending = await runner.send(request, listener, signal);
    // An agent may be ended while one of its calls waits.
    await Promise.all(holding);
    if (failure) throw failure.error;
    if (!fault || watch.signal.aborted || ending.reply.kind !== 'fault') return ending;
    return { ...ending, reply: faulty(fault) };
  } finally {
    clearInterval(timer);
  }
}
