import type { Activity, Reply, ToolCall } from '../protocol/conversation.ts';
import type { JsonSchema, PermissionLevel, Plan } from '../protocol/plan.ts';
import type { Prices } from '../protocol/prices.ts';
import type { Usage } from '../protocol/usage.ts';

/** Carries one message to an agent's conversation. Repair, recovery and answers are all just one more message. */
export interface Runner {
  /** Spends nothing. Returns a line about the client, or throws a UserError that says what to put right. */
  check(plan: Plan): Promise<string>;
  /** Settles when the agent and all that it started have ended. An abort ends it promptly, with a `stopped` fault. */
  send(request: AgentRequest, listener: Listener, signal: AbortSignal): Promise<Ending>;
  /** All that came of a message whose engine died, if the runner keeps a transcript. Spends nothing. */
  recall?(request: RecallRequest): Recalled;
}

export type RecallRequest = Pick<AgentRequest, 'root' | 'policy' | 'transcriptFile'>;

export interface Recalled extends Pick<Ending, 'reported'> {
  /** Those that the listener was given, in the same order, then those that it missed; with the client's latest time. */
  activities: (Activity & { at?: string })[];
}

export interface AgentRequest {
  /** The stage's name, for a client that shows its agents to the user. */
  stage: string;
  conversation: { id: string; isNew: boolean };
  message: string;
  /** The system prompt, as an absolute path. */
  instructionsFile: string;
  schema: JsonSchema;
  /** The handoff's own schema, which `schema` may leave open. */
  handoffSchema: JsonSchema;
  model: string;
  effort?: string;
  maxTurns: number;
  /** No request is to be begun once this message has cost this much. */
  maxUsd?: number;
  /** The user's own, for a runner whose client reports no cost. */
  prices: Prices;
  root: string;
  policy: Policy;
  /** A folder to put first on the PATH of the agent's commands. */
  programs?: string;
  /** How long a shell command may run when the agent sets no limit, and the most that it may set. */
  commandTimeout: { usualMs: number; maxMs: number };
  /** Where the runner may keep the client's own output for this message. */
  transcriptFile: string;
}

/** What an agent may do. */
export interface Policy {
  tools: string[];
  deniedUses: string[];
  writes: boolean;
  level: PermissionLevel;
  /** Prefixes of the commands that run the project's checks. */
  checkCommands: string[];
  /** `settings.allow`. */
  allow: string[];
  /** Files, and folders with a closing slash, from the project's root. */
  protectedPaths: string[];
}

export type StageScope = Pick<AgentRequest, 'root' | 'policy'>;

/** A tool call, with the names that Claude Code and agent files use. */
export interface ToolUse {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface Listener {
  onActivity(activity: Activity): void;
  /** Any sign that the model is still producing, however small. */
  onOutput(): void;
  /** What a tool showed the agent of the project's files. */
  onRead(text: string): void;
  /**
   * Awaited just before a call that may write is let run, after its `tool_started`. If it rejects, the call does not
   * run. The client may still refuse a call for which it has settled.
   */
  beforeWrite(call: ToolCall): Promise<void>;
}

export interface Ending {
  reply: Reply;
  /** The client's total for the conversation so far; null where it gave none. */
  reported: Usage | null;
}
