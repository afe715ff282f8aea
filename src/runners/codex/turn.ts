import { parse } from 'shell-quote';
import type { Fault } from '../../protocol/conversation.ts';
import { estimateCost, standInCost } from '../../protocol/prices.ts';
import { oneLine } from '../../support/text.ts';
import { limitReached } from '../faults.ts';
import type { AgentRequest, Listener, ToolUse } from '../runner.ts';
import { describeCall, endCall, heldUp } from '../tool-calls.ts';
import { type Declined, judgeCommand, judgeEdit } from './approvals.ts';
import { serviceFault } from './faults.ts';
import type { LimitWindow, Params, ThreadItem, TokenCount } from './messages.ts';

/** Turns what Codex says during one message into activity, answers its questions, and holds it to its limits. */
export class Turn {
  /** Set once Codex has begun the turn. */
  id: string | undefined;
  /** As Codex names it. */
  model: string;
  /** The agent's last message, unless it went on working after it. */
  answer: string | undefined;
  /** Why the turn must end, or did. */
  fault: Fault | undefined;
  /** Codex's word on how it ended. */
  status: string | undefined;
  private readonly running = new Map<string, ToolUse[]>();
  private windows: LimitWindow[] = [];
  private countedTotal = 0;
  private requests = 0;
  private spentUsd = 0;

  constructor(
    private readonly request: AgentRequest,
    private readonly listener: Listener,
    /** Says something to the agent while it works. Codex's answer to a question has no room for a reason. */
    private readonly tell: (text: string) => void,
  ) {
    this.model = request.model;
  }

  hear(method: string, params: Params): Promise<object> | undefined {
    this.listener.onOutput();
    const uses = this.running.get(params.itemId ?? '') ?? [];
    switch (method) {
      case 'item/commandExecution/requestApproval':
        return this.decide(
          uses,
          params,
          judgeCommand(shellLine(params.command ?? ''), this.request, params.cwd ?? undefined),
        );
      case 'item/fileChange/requestApproval':
        return this.decide(uses, params, judgeEdit(uses, this.request));
      default:
        this.note(method, params);
        return undefined;
    }
  }

  /** For commands that were cut off or left in the background. They may have changed files until now. */
  endCalls(): void {
    for (const { id } of [...this.running.values()].flat())
      this.listener.onActivity({ type: 'tool_ended', id, ran: true, digest: id });
  }

  private async decide(uses: ToolUse[], { cwd }: Params, declined: Declined | undefined): Promise<object> {
    if (declined?.denial) this.listener.onActivity({ type: 'tool_denied', denial: declined.denial });
    if (declined) this.tell(`That call was declined. ${declined.reason}`);
    return {
      decision:
        declined || (await heldUp(uses, this.listener, this.request.root, cwd)) || this.fault ? 'decline' : 'accept',
    };
  }

  private note(method: string, params: Params): void {
    const { turn, turnId, item, tokenUsage, error, willRetry, rateLimits, toModel } = params;
    if (method === 'turn/started') {
      this.id = turn?.id;
      this.listener.onActivity({ type: 'phase_changed', phase: 'waiting' });
    }
    if (method === 'turn/completed') {
      this.status = turn?.status;
      if (turn?.error) this.fault ??= serviceFault(turn.error, this.windows);
    }
    if (method === 'item/started' && item) this.started(item);
    if (method === 'item/completed' && item) this.completed(item);
    if (tokenUsage) this.counted(tokenUsage, turnId === this.id);
    if (rateLimits) this.windows = [rateLimits.primary, rateLimits.secondary].flatMap((window) => window ?? []);
    if (toModel) this.model = toModel;
    if (error && willRetry) {
      const detail = oneLine(`${error.message} ${error.additionalDetails ?? ''}`, 120);
      this.listener.onActivity({ type: 'phase_changed', phase: 'retrying', detail });
    }
  }

  private started(item: ThreadItem): void {
    if (item.type === 'reasoning') this.listener.onActivity({ type: 'phase_changed', phase: 'thinking' });
    const uses = usesIn(item);
    if (uses.length === 0) return;
    this.answer = undefined;
    this.running.set(item.id, uses);
    for (const use of uses)
      this.listener.onActivity({ type: 'tool_started', call: describeCall(use, this.request.root, item.cwd) });
  }

  private completed(item: ThreadItem): void {
    if (item.type === 'agentMessage') this.answer = item.phase === 'commentary' ? undefined : item.text;
    // A command or a patch that fails may still have changed files.
    const ran = item.status !== 'declined';
    // A search tells its query only at its end.
    const result = item.aggregatedOutput ?? item.result ?? item.query;
    for (const use of this.running.get(item.id) ?? [])
      this.listener.onActivity(endCall(use, ran, result, this.listener));
    this.running.delete(item.id);
  }

  /** The count is the whole conversation's. Codex tells it after each request, and repeats it on resume and on errors. */
  private counted({ total, last }: { total: TokenCount; last: TokenCount }, inThisTurn: boolean): void {
    const isNew = inThisTurn && total.totalTokens !== this.countedTotal && last.inputTokens + last.outputTokens > 0;
    this.countedTotal = total.totalTokens;
    if (!isNew) return;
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
    // An agent that has answered is about to end by itself.
    if (this.answer !== undefined) return;
    this.fault ??= limitReached(this.request, this.requests, this.spentUsd);
    if (this.running.size === 0) this.listener.onActivity({ type: 'phase_changed', phase: 'waiting' });
  }
}

/** Codex shows a command as `/bin/bash -c 'LINE'`. */
export function shellLine(command: string): string {
  const [, flag, line, ...more] = parse(command, (name) => `$${name}`);
  const wrapped = (flag === '-c' || flag === '-lc') && typeof line === 'string' && more.length === 0;
  return wrapped ? line : command;
}

/** None for an item that is no tool call. A patch is one call for each file. */
function usesIn(item: ThreadItem): ToolUse[] {
  const { id, changes = [] } = item;
  switch (item.type) {
    case 'commandExecution':
      return [{ id, name: 'Bash', input: { command: shellLine(item.command ?? '') } }];
    case 'fileChange':
      return changes
        .flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]))
        .map((file_path, at) => ({ id: `${id}:${at}`, name: 'Edit', input: { file_path, changes } }));
    case 'mcpToolCall':
      return [{ id, name: `mcp__${item.server}__${item.tool}`, input: { arguments: item.arguments } }];
    case 'webSearch':
      return [{ id, name: 'WebSearch', input: { query: item.query } }];
    default:
      return [];
  }
}
