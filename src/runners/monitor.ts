import type { Activity, Fault } from '../protocol/conversation.ts';
import { afterActivity, diagnose, freshHealth, type HealthLimits } from './health.ts';
import type { AgentRequest, Ending, Runner } from './runner.ts';

const TICK_MS = 200;

export interface Watch {
  limits: HealthLimits;
  onActivity(activity: Activity): void;
  onRead(text: string): void;
  signal: AbortSignal;
}

/**
 * Sends a message, and ends the agent if it stalls, loops or runs out of time. If recording throws, as on a full
 * disk, the agent is ended too, since its work could no longer be recorded.
 */
export async function sendMonitored(runner: Runner, request: AgentRequest, watch: Watch): Promise<Ending> {
  const trouble = new AbortController();
  // Not the wall clock: a laptop that wakes from sleep has not watched an agent stall for hours.
  let clock = 0;
  let tickedAt = performance.now();
  let health = freshHealth(clock);
  let fault: Fault | undefined;
  let failure: { error: unknown } | undefined;

  const examine = (): void => {
    fault ??= diagnose(health, watch.limits, clock);
    if (fault) trouble.abort();
  };
  const timer = setInterval(() => {
    // Nor has an agent stalled, or used its time, while a prompt waits for the user.
    if (health.phase !== 'permission') clock += Math.min(performance.now() - tickedAt, 10 * TICK_MS);
    tickedAt = performance.now();
    examine();
  }, TICK_MS);
  const record = (write: () => void): void => {
    // What was recorded stays an unbroken beginning of what happened, so that a resume can add the rest.
    if (failure) return;
    try {
      write();
    } catch (error) {
      failure = { error };
      trouble.abort();
    }
  };
  const listener = {
    onRead: (text: string): void => record(() => watch.onRead(text)),
    onOutput(): void {
      health = { ...health, heardAt: clock };
    },
    onActivity(activity: Activity): void {
      record(() => watch.onActivity(activity));
      health = afterActivity(health, activity, clock);
      examine();
    },
  };

  try {
    const ending = await runner.send(request, listener, AbortSignal.any([watch.signal, trouble.signal]));
    if (failure) throw failure.error;
    const ours = fault && !watch.signal.aborted && ending.reply.kind === 'fault' ? fault : undefined;
    return ours ? { ...ending, reply: { kind: 'fault', fault: ours } } : ending;
  } finally {
    clearInterval(timer);
  }
}
