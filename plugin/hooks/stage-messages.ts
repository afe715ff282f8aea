// What the session runner and the mod say to each other, through plugin/relay.mjs. One connection carries one message
// to an agent. The mod reports what happens and asks before anything does, and the runner makes every decision.

/** Raised when either side could no longer understand the other. A plugin from git can differ from the package. */
export const STAGE_PROTOCOL = 2;

export interface Assignment {
  conversation: { id: string; isNew: boolean };
  text: string;
  /** What the session's list of agents shows. */
  description: string;
  model: string;
  cwd: string;
  agent: { name: string; prompt: string; tools: string[]; effort?: string; permissionMode?: string };
  submitTool: { name: string; description: string; inputSchema: Record<string, unknown> };
}

export interface Verdict {
  /** Why it may not happen, in words for the agent. */
  deny?: string;
  /** Arguments to set on the call. */
  changes?: Record<string, unknown>;
  /** A line to put before a command. The runner is never shown it again. */
  preamble?: string;
  /** Spares the user a prompt, or gives them one. */
  decision?: 'allow' | 'ask';
}

export type Order =
  | { type: 'greet' }
  | { type: 'assign'; assignment: Assignment }
  | { type: 'verdict'; serial: number; verdict: Verdict }
  | { type: 'stop' };

export interface Use {
  id: string;
  name: string;
  input: Record<string, unknown>;
}

export interface ModelTokens {
  model: string;
  input_tokens: number;
  output_tokens: number;
  cache_read_input_tokens: number;
  cache_creation_input_tokens: number;
  ephemeral_1h_input_tokens?: number;
}

/** Claude Code's own count for an agent, over all its messages. */
export interface AgentTotal {
  usage: ModelTokens[];
  usd: number;
}

/** What Claude Code would do about a call. */
export interface Permission {
  decision: 'allow' | 'ask' | 'deny';
  reason?: string;
  /** Whether a rule, hook or setting of the user's, or of their organization's, decided it. */
  configured: boolean;
}

export type Question =
  /** A model request is about to be made. */
  | { type: 'request'; total?: AgentTotal }
  /** A tool call's three steps: the model made it, its permission is being decided, and it is about to run. */
  | { type: 'call'; use: Use }
  | { type: 'permission'; use: Use; permission: Permission }
  | { type: 'run'; id: string; input: Use['input'] };

export interface TurnEnd {
  type: 'ended';
  reason: 'answer' | 'aborted' | 'refusal' | 'error';
  answer: string;
  /** Claude Code's class for an API error, and its words. */
  error?: { kind: string; text: string; resetsAt?: string };
  total?: AgentTotal;
}

export type Report =
  | { type: 'greeting'; protocol: number; root: string }
  | { type: 'question'; serial: number; question: Question }
  | { type: 'output' }
  | { type: 'response'; tokens: ModelTokens | null }
  | { type: 'result'; id: string; text: string; isError: boolean }
  | TurnEnd
  /** The session would not start the agent, or pass it the message. */
  | { type: 'refused'; reason: string };
