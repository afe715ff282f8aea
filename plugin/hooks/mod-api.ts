// The part of Claude Code's mod API that we use. Its own types exist only where it has loaded the mod.
import type { Assignment, ModelTokens, Permission, TurnEnd } from './stage-messages.ts';

export interface Mod {
  plugin: { root: string };
  env: { get(name: string): Promise<string | undefined> };
  state: { get(ref: { plugin: 'engine'; key: 'mode' }): Promise<{ value?: string }> };
  clock: { after(ms: number, action: () => void): unknown; sleep(ms: number): Promise<void> };
  ui: {
    status(text: string | undefined): void;
    log(text: string): void;
    resolve(event: RowRender): Record<'Box' | 'Text', (props: Record<string, unknown>) => unknown>;
  };
  prompt: { suggest(suggestion: { text: string }): Promise<unknown> };
  session: {
    id(): Promise<string>;
    messages(range: { last: number }): Promise<{ role: string }[]>;
    surfaces(): Promise<string[]>;
    append(row: { message: Row }): Promise<unknown>;
    root(): Promise<string>;
    send(message: { to: { agentId: string }; text: string }): Promise<{ isDelivered: boolean; reason?: string }>;
    usage(): Promise<{ rateLimits: { percentUsed: number; resetsAt?: string }[] }>;
  };
  tool: {
    register(tool: Assignment['submitTool'] & { isDeferred: boolean }): Promise<{ tool: string }>;
    check(call: Pick<Check, 'tool' | 'input'>): Promise<Checked>;
    call(call: { tool: 'TaskStop'; task_id: string }): Promise<unknown>;
  };
  agent: {
    register(agent: Assignment['agent'] & { description: string; model: string }): Promise<{ agent: string }>;
    spawn(
      request: Record<'subagentType' | 'prompt' | 'description' | 'cwd', string>,
    ): Promise<{ agentId?: string; deny?: string }>;
    list(): Promise<AgentInfo[]>;
  };
  process: {
    open(request: { argv: string[] }): Promise<{ token: unknown }>;
    send(request: { token: unknown; text: string }): Promise<void>;
    read(request: { token: unknown }): Promise<{ stream?: 'stdout' | 'stderr'; text?: string; exit?: object }>;
    hookEnv(): Promise<Record<string, string>>;
    spawn(request: {
      argv: string[];
      env: Record<string, string>;
      input?: string;
    }): AsyncIterable<{ stream: 'stdout' | 'stderr'; text: string }>;
  };
}

export interface AgentInfo {
  id: string;
  type: string;
  status: string;
  usage?: ModelTokens[];
  cost?: { usd: number };
}

interface Row {
  type: 'user' | 'system';
  name?: string;
  content: { type: 'text'; text: string }[];
}

interface RowRender {
  props: { text: string };
}

export interface CommandRun {
  command: string;
  args: string;
}

export interface CommandResult {
  text?: string;
  context?: string[];
  exitCode?: number;
  isTextDisplayOnly?: true;
}

/** An event of the main conversation has no `agentId`. */
type InLoop<Fields> = Fields & { agentId?: string };
/** The tool's arguments stand beside these. */
type ToolEvent = InLoop<{ tool: string; tool_use_id: string }> & Record<string, unknown>;
export type ToolResult = { deny?: string; result?: unknown; text?: string; isError?: true; isEnd?: true };
export type Check = InLoop<{ tool: string; tool_use_id: string; input: Record<string, unknown> }>;
export type Checked = Pick<Permission, 'decision' | 'reason'> &
  Partial<Record<'rule' | 'hook' | 'setting' | 'plugin' | 'ceiling', string>>;
type Failure = { agent_id?: string; error: string; last_assistant_message?: string };

type Step = InLoop<{ turnId: string; index: number; model: string }>;
export type StepChunk = { kind: string; index?: number; text?: string };
export interface StepResult {
  turnId: string;
  index: number;
  answer: string;
  toolUses: unknown[];
  stopReason: string | null;
  usage: ModelTokens | null;
}
type Stream = AsyncGenerator<StepChunk, StepResult>;

/** `called` is set in a `catch`, where the failed hook had passed the event on. */
type Next<Event, Result> = ((event: Event) => Promise<Result>) & { signal: AbortSignal; called?: boolean };
type Hook<Event, Result> = ($: Mod, event: Event, next: Next<Event, Result>) => Promise<Result>;

type Matcher = Record<string, RegExp>;
type Guard<Event, Result> = { catch(handler: Hook<Event, Result>): void };

export interface On {
  (event: 'session.start', hook: Hook<unknown, unknown>): unknown;
  (event: 'command.run', matcher: { command: RegExp }, hook: Hook<CommandRun, CommandResult>): unknown;
  (event: 'ui.render', matcher: { plugin: string; component: string }, hook: Hook<RowRender, unknown>): unknown;
  (
    event: 'agent.offer' | 'tool.offer',
    matcher: Matcher,
    hook: Hook<InLoop<{ subagentType?: string }>, { isOffered: boolean }>,
  ): unknown;
  (event: 'agent.report', matcher: Matcher, hook: Hook<unknown, { consumed: string }>): unknown;
  (event: 'turn.step', matcher: Matcher, hook: ($: Mod, event: Step, next: (event: Step) => Stream) => Stream): unknown;
  (event: 'turn.complete', matcher: Matcher, hook: Hook<InLoop<Pick<TurnEnd, 'reason' | 'answer'>>, unknown>): unknown;
  (event: 'classic.StopFailure', matcher: Matcher, hook: Hook<Failure, unknown>): unknown;
  (event: 'tool.call' | 'tool.run', matcher: Matcher, hook: Hook<ToolEvent, ToolResult>): Guard<ToolEvent, ToolResult>;
  (event: 'tool.check', matcher: Matcher, hook: Hook<Check, Checked>): Guard<Check, Checked>;
}
