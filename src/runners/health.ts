// What counts as trouble in a running agent. Pure: the monitor supplies the time.
import type { Activity, Fault, Phase, ToolCall } from '../protocol/conversation.ts';
import { duration } from '../support/text.ts';

export interface HealthLimits {
  stallMs: number;
  /** The longest that the client itself lets a shell command run. */
  commandMs: number;
  /** What is left of the stage's time, and the whole of it. */
  remainingMs: number;
  stageMs: number;
}

export interface Health {
  startedAt: number;
  heardAt: number;
  running: ToolCall[];
  phase: Phase;
  /** For each recent request, the calls that it made with their results. */
  requests: string[];
}

/** Silence that is normal in a phase, on top of `stallMs`. */
const EXPECTED_SILENCE_MS: Partial<Record<Phase, number>> = {
  // The user's own hooks and MCP servers start here.
  starting: 60_000,
  // The client waits up to a minute between two tries, and adds up to a quarter at random.
  retrying: 75_000,
};
const LONGEST_CYCLE = 6;
const REMEMBERED = 20;

export function freshHealth(now: number): Health {
  return { startedAt: now, heardAt: now, running: [], phase: 'starting', requests: [] };
}

export function afterActivity(before: Health, activity: Activity, now: number): Health {
  const health = { ...before, heardAt: now };
  switch (activity.type) {
    case 'phase_changed':
      // Calls from a response that broke off are never answered. By the next request none is running.
      return { ...health, phase: activity.phase, running: activity.phase === 'waiting' ? [] : health.running };
    case 'tokens_billed':
      // A request that is retried calls no tool, and must not break up a cycle.
      if (!activity.newRequest || health.requests.at(-1) === '') return health;
      return { ...health, requests: [...health.requests, ''].slice(-REMEMBERED) };
    case 'tool_started':
      // A call starts, or is refused, once its prompt has been answered.
      return {
        ...health,
        phase: health.phase === 'permission' ? 'tool' : health.phase,
        running: [...health.running, activity.call],
      };
    case 'tool_ended':
      return {
        ...health,
        running: health.running.filter((call) => call.id !== activity.id),
        requests: [...health.requests.slice(0, -1), (health.requests.at(-1) ?? '') + activity.digest],
      };
    default:
      return health;
  }
}

export function diagnose(health: Health, limits: HealthLimits, now: number): Fault | undefined {
  if (now - health.startedAt > limits.remainingMs) {
    return { kind: 'stage_timeout', message: `The stage ran past its time limit of ${duration(limits.stageMs)}.` };
  }
  const command = health.running.find((call) => call.tool === 'Bash' || call.effect === 'any');
  const extra = command ? limits.commandMs : (EXPECTED_SILENCE_MS[health.phase] ?? 0);
  if (now - health.heardAt > limits.stallMs + extra) {
    const call = command ?? health.running[0];
    const awaited = health.phase === 'starting' ? 'The client' : 'The model';
    const silent = call ? `The call "${call.summary}"` : awaited;
    return { kind: 'stalled', message: `${silent} gave no answer for ${duration(limits.stallMs + extra)}.` };
  }
  const repeats = health.running.length === 0 ? cycleRepeats(health.requests.filter(Boolean)) : 0;
  if (repeats === 0) return undefined;
  return { kind: 'no_progress', message: `The same tool calls gave the same results ${repeats} times in a row.` };
}

/** How often the latest requests have gone round one cycle, where that is too often; else 0. */
function cycleRepeats(requests: readonly string[]): number {
  for (let length = 1; length <= LONGEST_CYCLE; length++) {
    // One call may fairly be made a few times, as when waiting for a server to start.
    const repeats = Math.max(3, 6 - length);
    const recent = requests.slice(-length * repeats);
    if (recent.length === length * repeats && recent.every((made, at) => made === recent[at % length])) return repeats;
  }
  return 0;
}
