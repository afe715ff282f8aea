import type { Activity } from '../../protocol/conversation.ts';
import { estimateCost } from '../../protocol/prices.ts';
import { combineUsage, NO_USAGE, totalTokens, type Usage } from '../../protocol/usage.ts';
import { duration } from '../../support/text.ts';
import type { Listener, StageScope, ToolUse } from '../runner.ts';
import { denialOf, describeCall, endCall, SUBMIT_TOOL } from '../tool-calls.ts';
import type { Seen } from './ending.ts';
import type {
  ApiMessage,
  ApiUsage,
  AssistantEvent,
  ClientEvent,
  ContentBlock,
  SystemEvent,
  ToolResultMeta,
} from './stream-types.ts';

const COMPACTING = 'summarising a long conversation';

/** Turns the events of one `claude` process into activity, and remembers what decides how it ended. */
export class StreamReader {
  readonly seen: Seen = {};
  /** Set when waiting for the client's own retries would only waste minutes. */
  hopeless = false;
  /** The calls that have had no result. */
  readonly unfinished = new Map<string, ToolUse>();
  /** One response's usage is repeated on every event about it, so what has been counted is kept by its id. */
  private readonly counted = new Map<string, Usage>();
  private streaming: ApiMessage = {};

  constructor(
    private readonly request: StageScope,
    private readonly listener: Omit<Listener, 'beforeWrite'>,
  ) {}

  read(event: ClientEvent): void {
    switch (event.type) {
      case 'system':
        return this.system(event);
      case 'stream_event':
        this.listener.onOutput();
        if (event.event?.type === 'message_start') {
          this.streaming = event.event.message ?? {};
          this.listener.onActivity({ type: 'phase_changed', phase: 'thinking' });
          this.bill(this.streaming, this.streaming.usage);
        }
        if (event.event?.type === 'message_delta') this.bill(this.streaming, event.event.usage);
        return;
      case 'assistant':
        return this.assistant(event);
      case 'user':
        for (const block of blocks(event.message)) this.toolResult(block, event.tool_result_meta);
        return;
      case 'rate_limit_event': {
        const { status, resetsAt } = event.rate_limit_info ?? {};
        this.seen.quotaResetsAt =
          status === 'rejected' && resetsAt ? new Date(resetsAt * 1000).toISOString() : undefined;
        return;
      }
      case 'result':
        this.seen.result = event;
        this.seen.offerVoid ||= [...this.unfinished.values()].some(({ name }) => name !== SUBMIT_TOOL);
        return;
      default:
      // `tool_progress` comes every 30 seconds even from a command that is stuck, so it is no sign of life.
    }
  }

  private system(event: SystemEvent): void {
    this.listener.onOutput();
    if (event.status === 'requesting') this.listener.onActivity({ type: 'phase_changed', phase: 'waiting' });
    if (event.status === 'compacting')
      this.listener.onActivity({ type: 'phase_changed', phase: 'thinking', detail: COMPACTING });
    if (event.subtype !== 'api_retry') return;
    const { attempt = 1, max_retries, retry_delay_ms = 0, error = 'unknown', error_status } = event;
    // One refusal may be a login that the client is about to refresh.
    if (error === 'authentication_failed' && attempt > 1) {
      this.seen.apiError = { kind: error, text: '' };
      this.hopeless = true;
    }
    const cause = error_status ? `${error.replaceAll('_', ' ')} (${error_status})` : 'the connection failed';
    const detail = `${cause}, try ${attempt}${max_retries ? ` of ${max_retries}` : ''} in ${duration(retry_delay_ms)}`;
    this.listener.onActivity({ type: 'phase_changed', phase: 'retrying', detail });
  }

  private assistant({ message = {}, error, api_error_status }: AssistantEvent): void {
    if (error !== undefined) {
      const texts = blocks(message).map((block) => block.text ?? '');
      this.seen.apiError = { kind: error, status: api_error_status, text: texts.join(' ') };
      return;
    }
    if (!this.hopeless) this.seen.apiError = undefined;
    this.bill(message, message.usage);
    for (const { type, id, name, input = {} } of blocks(message)) {
      if (type !== 'tool_use' || id === undefined || name === undefined) continue;
      const use = { id, name, input };
      this.unfinished.set(id, use);
      if (name === SUBMIT_TOOL) Object.assign(this.seen, { offered: input, offerVoid: false });
      else this.listener.onActivity({ type: 'tool_started', call: describeCall(use, this.request.root) });
    }
  }

  private toolResult(block: ContentBlock, metas: readonly ToolResultMeta[] = []): void {
    const use = this.unfinished.get(block.tool_use_id ?? '');
    if (use === undefined) return;
    this.unfinished.delete(use.id);
    if (use.name === SUBMIT_TOOL) {
      this.seen.offerVoid = JSON.stringify(block.content ?? '').includes('does not match required schema');
      if (block.is_error) return;
      this.seen.taken = use.input;
      this.listener.onActivity({ type: 'submission_seen', submission: use.input });
      return;
    }
    const meta = metas.find(({ id }) => id === use.id);
    // A call that is cut off by our own interrupt is also shown as rejected, though it may have done some work.
    const interrupted = JSON.stringify(block.content ?? '').includes("doesn't want to proceed");
    // An older client gives no decision, only why a call did not run.
    const isRefused = meta?.permission_decision
      ? meta.permission_decision.decision === 'reject'
      : ['permission-rule', 'user-rejected'].includes(meta?.non_execution_kind ?? '');
    const denied = isRefused && !interrupted;
    if (denied) this.listener.onActivity(denialOf(use, this.request, meta?.refused_by === 'rule'));
    // A command that fails may still have changed files. An edit that fails has not.
    const ran = !denied && (use.name === 'Bash' || !block.is_error || interrupted);
    this.listener.onActivity(endCall(use, ran, block.content, this.listener));
  }

  private bill({ id, model = '' }: ApiMessage, api: ApiUsage = {}): void {
    if (id === undefined) return;
    const before = this.counted.get(id);
    const now = combineUsage(before ?? NO_USAGE, tokensIn(api), Math.max);
    const added = combineUsage(now, before ?? NO_USAGE, (x, y) => x - y);
    if (totalTokens(added) === 0) return;
    this.counted.set(id, now);
    this.listener.onActivity(billed(model, added, api.cache_creation, before === undefined));
  }
}

export function billed(model: string, tokens: Usage, cache: ApiUsage['cache_creation'], newRequest: boolean): Activity {
  const usage = { ...tokens, cost_usd: estimateCost(model, tokens) ?? 0 };
  const longCache = cache?.ephemeral_1h_input_tokens ? true : undefined;
  return { type: 'tokens_billed', model, usage, newRequest, longCache };
}

export function tokensIn(api: ApiUsage): Usage {
  return {
    input_tokens: api.input_tokens ?? 0,
    output_tokens: api.output_tokens ?? 0,
    cache_read_tokens: api.cache_read_input_tokens ?? 0,
    cache_write_tokens: api.cache_creation_input_tokens ?? 0,
    cost_usd: 0,
  };
}

function blocks(message: ApiMessage | undefined): ContentBlock[] {
  return Array.isArray(message?.content) ? message.content : [];
}
