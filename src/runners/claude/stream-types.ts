// The parts of Claude Code's `stream-json` output that the runner reads. Any field may be absent in another version.

export interface ApiUsage {
  input_tokens?: number;
  output_tokens?: number;
  cache_read_input_tokens?: number;
  cache_creation_input_tokens?: number;
  cache_creation?: { ephemeral_1h_input_tokens?: number };
}

export interface ContentBlock {
  type: string;
  text?: string;
  id?: string;
  name?: string;
  input?: Record<string, unknown>;
  tool_use_id?: string;
  content?: unknown;
  is_error?: boolean;
}

export interface ApiMessage {
  id?: string;
  model?: string;
  usage?: ApiUsage;
  content?: ContentBlock[] | string;
}

export interface ResultEvent {
  type: 'result';
  subtype?: string;
  is_error?: boolean;
  result?: string;
  errors?: string[];
  num_turns?: number;
  structured_output?: unknown;
  total_cost_usd?: number;
  modelUsage?: Record<
    string,
    { inputTokens?: number; outputTokens?: number; cacheReadInputTokens?: number; cacheCreationInputTokens?: number }
  >;
}

export interface SystemEvent {
  type: 'system';
  subtype?: string;
  status?: string;
  error?: string;
  error_status?: number | null;
  attempt?: number;
  max_retries?: number;
  retry_delay_ms?: number;
}

export interface AssistantEvent {
  type: 'assistant';
  message?: ApiMessage;
  /** Set where the message is the client's own account of an API failure. */
  error?: string;
  api_error_status?: number;
}

export interface ToolResultMeta {
  id?: string;
  refused_by?: string;
  non_execution_kind?: string;
  permission_decision?: { decision?: string };
}

export interface HookCall {
  hook_event_name: string;
  tool_name: string;
  tool_input: Record<string, unknown>;
  tool_use_id?: string;
  /** Absent where one of the user's ask rules is the cause of a prompt. */
  permission_suggestions?: unknown[];
}

export interface ControlAnswer {
  request_id: string;
  error?: string;
  response?: Record<string, unknown>;
}

export type ClientEvent = { timestamp?: string } & (
  | ResultEvent
  | SystemEvent
  | { type: 'stream_event'; event?: { type?: string; message?: ApiMessage; usage?: ApiUsage } }
  | AssistantEvent
  | { type: 'user'; message?: ApiMessage; tool_result_meta?: ToolResultMeta[] }
  | { type: 'rate_limit_event'; rate_limit_info?: { status?: string; resetsAt?: number } }
  | { type?: undefined }
  | { type: 'control_request'; request_id: string; request: { subtype: string; input: HookCall } }
  | { type: 'control_response'; response: ControlAnswer }
);
