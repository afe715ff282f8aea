// What counts as trouble in a running agent. It has no clock: the monitor says how much time has passed.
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

/** Silence that is normal in a phase, on top of `stallMs`. */
const EXPECTED_SILENCE_MS: Partial<Record<Phase, number>> = {
  // The user's own hooks and MCP servers start here.
  starting: 60_000,
  // The client waits up to a minute between two tries, and adds up to a quarter at random.
  retrying: 75_000,
};
const LONGEST_CYCLE = 6;
const REMEMBERED = 20;

export class Health {
  private elapsedMs = 0;
  private silentMs = 0;
  private phase: Phase = 'starting';
  private running: ToolCall[] = [];
  /** For each recent request, the calls that it made with their results. */
  private requests: string[] = [];

  /** An agent has not stalled, or used its time, while a prompt waits for the user. */
  pass(ms: number): void {
    if (this.phase === 'permission') return;
    this.elapsedMs += ms;
    this.silentMs += ms;
  }

  /** Without an activity, it is only a sign of life. */
  hear(activity?: Activity): void {
    this.silentMs = 0;
    switch (activity?.type) {
      case 'phase_changed':
        this.phase = activity.phase;
        if (activity.phase !== 'waiting') break;
        // Calls from a response that broke off are never answered. By the next request none is running.
        this.running = [];
        // A request that is retried calls no tool, and must not break up a cycle.
        if (this.requests.at(-1) !== '') this.requests = [...this.requests, ''].slice(-REMEMBERED);
        break;
      case 'tool_started':
        // A call starts, or is refused, once its prompt has been answered.
        if (this.phase === 'permission') this.phase = 'tool';
        this.running.push(activity.call);
        break;
      case 'tool_ended':
        this.running = this.running.filter((call) => call.id !== activity.id);
        this.requests.push((this.requests.pop() ?? '') + activity.digest);
        break;
      default:
    }
  }

  diagnose(limits: HealthLimits): Fault | undefined {
    if (this.elapsedMs > limits.remainingMs) {
      return { kind: 'stage_timeout', message: `The stage ran past its time limit of ${duration(limits.stageMs)}.` };
    }
    const command = this.running.find((call) => call.tool === 'Bash' || call.effect === 'any');
    const extra = command ? limits.commandMs : (EXPECTED_SILENCE_MS[this.phase] ?? 0);
    if (this.silentMs > limits.stallMs + extra) {
      const call = command ?? this.running[0];
      const awaited = this.phase === 'starting' ? 'The client' : 'The model';
      const silent = call ? `The call "${call.summary}"` : awaited;
      return { kind: 'stalled', message: `${silent} gave no answer for ${duration(limits.stallMs + extra)}.` };
    }
    const repeats = this.running.length === 0 ? cycleRepeats(this.requests.filter(Boolean)) : 0;
    if (repeats === 0) return undefined;
    return { kind: 'no_progress', message: `The same tool calls gave the same results ${repeats} times in a row.` };
  }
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
