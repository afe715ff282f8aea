import type { Fault } from '../../protocol/conversation.ts';
import { estimateCost, standInCost } from '../../protocol/prices.ts';
import { oneLine } from '../../support/text.ts';
import { limitReached, promptRefused } from '../faults.ts';
import type { AgentRequest, Listener, ToolUse } from '../runner.ts';
import { describeCall, endCall, heldUp } from '../tool-calls.ts';
import { judgeCall, usesOf } from './approvals.ts';
import { serviceFault } from './faults.ts';
import type { HookedCall, LimitWindow, Params, ThreadItem, TokenCount } from './messages.ts';

const HOOKED_ITEMS = ['commandExecution', 'fileChange', 'mcpToolCall'];
/** The user's hooks that can keep a message from the model. Codex then ends the turn as if all were well. */
const PROMPT_HOOKS = ['sessionStart', 'userPromptSubmit', 'preModelRequest'];
const UNASKED: Fault = {
  kind: 'request_rejected',
  message: 'Codex ran a call without the hook that keeps a stage in bounds, so it was ended. Use another runner.',
};

/** Turns what Codex says during one message into activity, judges its calls, and holds it to its limits. */
export class Turn {
  /** Set once Codex has begun the turn. */
  id: string | undefined;
  /** As Codex names it. */
  model: string;
  /** The agent's last message, unless it went on working after it. */
  answer: string | undefined;
  /** Why the turn must end, or did. */
  fault: Fault | undefined;
  /** Set once it may make no more requests. */
  limit: Fault | undefined;
  /** Codex's word on how it ended. */
  status: string | undefined;
  private readonly running = new Map<string, ToolUse[]>();
  private readonly allowed = new Map<string, 'unheard' | 'begun'>();
  private readonly windows = new Map<string, LimitWindow>();
  private countedTotal = 0;
  private requests = 0;
  private spentUsd = 0;

  constructor(
    private readonly request: AgentRequest,
    private readonly listener: Listener,
  ) {
    this.model = request.model;
  }

  /** Gives the reason why a call may not run, if there is one. */
  async judge(call: HookedCall): Promise<string | undefined> {
    const { tool_use_id: id, parent_tool_use_id: parent, cwd } = call;
    const uses = usesOf(call);
    this.begin(parent ?? id, uses, cwd);
    const declined = judgeCall(call, this.request);
    if (declined?.denial) this.listener.onActivity({ type: 'tool_denied', denial: declined.denial });
    const reason =
      declined?.reason ?? (await heldUp(uses, this.listener, this.request.root, cwd)) ?? this.fault?.message;
    if (reason === undefined) this.allowed.set(parent ?? id, 'unheard');
    else this.end(parent ?? id, false, reason);
    return reason;
  }

  /** For commands that were cut off or left in the background. They may have changed files until now. */
  endCalls(): void {
    for (const id of this.running.keys()) this.end(id, true, id);
  }

  hear(method: string, params: Params): void {
    this.listener.onOutput();
    const { turn, turnId, item, tokenUsage, error, willRetry, rateLimits, toModel, run } = params;
    if (method === 'turn/started') {
      this.id = turn?.id;
      this.listener.onActivity({ type: 'phase_changed', phase: 'waiting' });
    }
    if (method === 'turn/completed') {
      this.status = turn?.status;
      if (turn?.error) this.fault ??= serviceFault(turn.error, [...this.windows.values()]);
    }
    if (method === 'item/started' && item) this.started(item);
    if (method === 'item/completed' && item) this.completed(item);
    if (tokenUsage) this.counted(tokenUsage, turnId === this.id);
    if (rateLimits?.primary) this.windows.set(`${rateLimits.limitId} primary`, rateLimits.primary);
    if (rateLimits?.secondary) this.windows.set(`${rateLimits.limitId} secondary`, rateLimits.secondary);
    if (run && PROMPT_HOOKS.includes(run.eventName) && /^(blocked|stopped)$/.test(run.status)) {
      const words = run.entries.map(({ text }) => text).join(' ');
      this.fault ??= promptRefused(`A ${run.eventName} hook in your Codex config`, words);
    }
    if (toModel) this.model = toModel;
    if (error && willRetry) {
      const detail = oneLine(`${error.message} ${error.additionalDetails ?? ''}`, 120);
      this.listener.onActivity({ type: 'phase_changed', phase: 'retrying', detail });
    }
  }

  private started(item: ThreadItem): void {
    this.fault ??= this.limit;
    if (item.type === 'reasoning') this.listener.onActivity({ type: 'phase_changed', phase: 'thinking' });
    if (item.type === 'webSearch')
      this.begin(item.id, [{ id: item.id, name: 'WebSearch', input: { query: item.query } }]);
    if (!HOOKED_ITEMS.includes(item.type)) return;
    if (!this.allowed.has(item.id)) this.fault ??= UNASKED;
    this.allowed.set(item.id, 'begun');
  }

  private completed(item: ThreadItem): void {
    if (item.type === 'agentMessage')
      this.answer = item.phase === 'commentary' || item.delivery ? undefined : item.text;
    // A command or a patch that fails may still have changed files. A search tells its query only at its end.
    this.end(item.id, item.status !== 'declined', item.aggregatedOutput ?? item.result ?? item.query);
  }

  private begin(id: string, uses: ToolUse[], cwd?: string): void {
    this.answer = undefined;
    this.running.set(id, [...(this.running.get(id) ?? []), ...uses]);
    for (const use of uses)
      this.listener.onActivity({ type: 'tool_started', call: describeCall(use, this.request.root, cwd) });
  }

  private end(id: string, ran: boolean, result: unknown): void {
    for (const use of this.running.get(id) ?? []) this.listener.onActivity(endCall(use, ran, result, this.listener));
    this.running.delete(id);
  }

  /** The count is the whole conversation's. Codex tells it after each request, and repeats it on resume and on errors. */
  private counted({ total, last }: { total: TokenCount; last: TokenCount }, inThisTurn: boolean): void {
    const isNew = inThisTurn && total.totalTokens !== this.countedTotal && last.inputTokens + last.outputTokens > 0;
    this.countedTotal = total.totalTokens;
    if (!isNew) return;
    // Codex says nothing of a call that it refused itself, or that its sandbox cut short.
    for (const [id, state] of this.allowed) if (state === 'unheard') this.end(id, true, undefined);
    const { inputTokens, cachedInputTokens, cacheWriteInputTokens = 0, outputTokens } = last;
    const tokens = {
      input_tokens: Math.max(0, inputTokens - cachedInputTokens - cacheWriteInputTokens),
      output_tokens: outputTokens,
      cache_read_tokens: cachedInputTokens,
      cache_write_tokens: cacheWriteInputTokens,
    };
    const { model, prices } = this.request;
    const cost = estimateCost(this.model, tokens, prices) ?? estimateCost(model, tokens, prices);
    const usage = { ...tokens, cost_usd: cost ?? 0 };
    this.listener.onActivity({ type: 'tokens_billed', model: this.model, usage, newRequest: true });
    this.requests += 1;
    this.spentUsd += cost ?? standInCost(tokens);
    this.limit = limitReached(this.request, this.requests, this.spentUsd);
    // An agent that has answered should end by itself. If it goes on, as a Stop hook can make it, its next item ends it.
    if (this.answer !== undefined) return;
    this.fault ??= this.limit;
    if (this.running.size === 0) this.listener.onActivity({ type: 'phase_changed', phase: 'waiting' });
  }
}
