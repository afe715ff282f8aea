// The parts of `codex app-server`'s protocol that are read. `codex app-server generate-ts` prints the whole of it.

export interface TokenCount {
  totalTokens: number;
  /** Includes the cached tokens, read and written. */
  inputTokens: number;
  cachedInputTokens: number;
  cacheWriteInputTokens?: number;
  /** Includes reasoning. */
  outputTokens: number;
}

export interface ThreadItem {
  type: string;
  id: string;
  status?: 'inProgress' | 'completed' | 'failed' | 'declined';
  text?: string;
  phase?: string | null;
  /** Set on a message that the agent sends as it works. */
  delivery?: string | null;
  aggregatedOutput?: string | null;
  query?: string;
  result?: unknown;
}

export interface TurnError {
  message: string;
  /** A class's name, or an object whose one key is that name. */
  codexErrorInfo?: string | Record<string, { httpStatusCode?: number | null }> | null;
  additionalDetails?: string | null;
}

export interface LimitWindow {
  usedPercent: number;
  /** In epoch seconds. */
  resetsAt: number | null;
}

/** Of a notification. Which fields there are depends on its method. */
export interface Params {
  turnId?: string;
  turn?: { id: string; status: string; error?: TurnError | null };
  item?: ThreadItem;
  tokenUsage?: { total: TokenCount; last: TokenCount };
  error?: TurnError;
  willRetry?: boolean;
  /** Each tells of one limit, and may leave out a window that has not changed. */
  rateLimits?: { limitId?: string | null; primary?: LimitWindow | null; secondary?: LimitWindow | null };
  toModel?: string;
  /** Of a hook. */
  run?: { eventName: string; status: string; entries: { text: string }[] };
}

/** What a hook is told of a call that is about to run. */
export interface HookedCall {
  tool_name: string;
  tool_input: Record<string, unknown>;
  tool_use_id: string;
  /** The command that a patch was typed as, if it was. */
  parent_tool_use_id?: string;
  cwd: string;
}

/** The user's config, with all of its layers applied. */
export interface UserConfig {
  model?: string | null;
  mcp_servers?: Record<string, { enabled_tools?: string[] | null; default_tools_approval_mode?: string | null }>;
  project_doc_fallback_filenames?: string[] | null;
}

/** What an organization allows. Where a list is absent, all is. */
export interface Requirements {
  allowManagedHooksOnly?: boolean | null;
  featureRequirements?: Record<string, boolean> | null;
  allowedSandboxModes?: string[] | null;
  allowedPermissionProfiles?: Record<string, boolean> | null;
}
