// What passes between the engine and an agent's conversation, whichever runner carries it.
import type { Usage } from './usage.ts';

export type FaultKind =
  // The service
  | 'authentication'
  | 'billing'
  | 'model_not_found'
  | 'quota'
  | 'service_unavailable'
  | 'request_rejected'
  // The client
  | 'client_missing'
  | 'crashed'
  | 'conversation_lost'
  | 'context_full'
  | 'turn_limit'
  | 'budget'
  // Seen by the monitor
  | 'stalled'
  | 'no_progress'
  | 'stage_timeout'
  // Ended to make way for a note of the user's
  | 'steered'
  // The run itself was ended
  | 'stopped'
  | 'interrupted';

export interface Fault {
  kind: FaultKind;
  /** One sentence on what happened, for the user and for the agent. */
  message: string;
  /** For a spent quota, when it comes back (ISO 8601). */
  resetsAt?: string;
  /** Set where the engine is to try nothing by itself, whatever the kind. */
  isFinal?: boolean;
}

export const INTERRUPTED: Fault = { kind: 'interrupted', message: 'The run was interrupted.' };
export const STEERED: Fault = { kind: 'steered', message: 'The user sent a note.' };

/** What an agent is told next. Its wording is the business of `briefs/`. */
export type Message =
  | { kind: 'brief' }
  | { kind: 'repair'; problems: string[] }
  | { kind: 'answer'; text?: string; allowed: string[] }
  | { kind: 'revise'; text: string }
  /** Any message carries what the user has said meanwhile. This one has nothing else to say. */
  | { kind: 'note' }
  | { kind: Recovery; fault: Fault };

/** Go on in the same conversation; hand off what is done; begin a fresh conversation. */
export type Recovery = 'continue' | 'wrap_up' | 'restart';

export type Reply =
  /** The work is to be done outside, and its submission brought to `resume`. */
  | { kind: 'handed_out' }
  | { kind: 'submission'; submission: unknown }
  | { kind: 'prose'; text: string }
  | { kind: 'fault'; fault: Fault };

/** In `permission` a prompt waits for the user. That time counts against none of the stage's limits. */
export type Phase = 'starting' | 'waiting' | 'thinking' | 'tool' | 'permission' | 'retrying' | 'checking';

export interface ToolCall {
  id: string;
  tool: string;
  /** Whether it changes no file, changes the file at `path`, or may change any. */
  effect: 'none' | 'edit' | 'any';
  /** From the project's root. */
  path?: string;
  /** The command, path or pattern, on one line. */
  summary: string;
  /** A shell command in full, for `beforeWrite` alone. It may be long or hold a secret, so no journal has it. */
  command?: string;
  /** The lines that it shows the agent, where the call itself says which. */
  reads?: FileRead[];
}

export interface FileRead {
  path: string;
  start: number;
  /** May be past the end of the file. */
  end: number;
}

export interface Denial {
  /** The command or path that was refused. */
  subject: string;
  /** What to add to `settings.allow`. Absent where no setting would allow it. */
  rule?: string;
}

/** What an agent is doing. Each is journalled as it happens. */
export type Activity =
  | { type: 'phase_changed'; phase: Exclude<Phase, 'tool'>; detail?: string }
  | { type: 'tool_started'; call: ToolCall }
  /**
   * `digest` is the same for the same call with the same result. A client reports a call that it `cutOff` before that is
   * dead, so such a call may write for as long as the client lives.
   */
  | { type: 'tool_ended'; id: string; ran: boolean; digest: string; cutOff?: true }
  | { type: 'tool_denied'; denial: Denial }
  /**
   * Tokens as the service counted them. The cost is our estimate, until the client reports its own.
   * `longCache` is set where the service keeps this conversation cached for an hour, and not five minutes.
   */
  | { type: 'tokens_billed'; model: string; usage: Usage; newRequest: boolean; longCache?: boolean }
  /** The client took a submission, so a crash from here on need not cost it. */
  | { type: 'submission_seen'; submission: unknown };
