import type { Exit } from '../../processes/supervised.ts';
import type { Fault, Reply } from '../../protocol/conversation.ts';
import { sumUsage, type Usage } from '../../protocol/usage.ts';
import { oneLine } from '../../support/text.ts';
import { faulty, OVER_BUDGET, outOfTurns, STOPPED_FAULT } from '../faults.ts';
import type { ResultEvent } from './stream-types.ts';

interface ApiError {
  /** The client's class for it. */
  kind: string;
  status?: number;
  text: string;
}

/** What a client's stream has shown, by the time that its process ends. */
export interface Seen {
  result?: ResultEvent;
  /** The last submission that the client took, and the last that the model offered. */
  taken?: unknown;
  offered?: unknown;
  /** Set where the client refused that one, or did not finish the calls that came with it. */
  offerVoid?: boolean;
  apiError?: ApiError;
  quotaResetsAt?: string;
}

export function reportedUsage({ result }: Seen): Usage | null {
  if (result?.modelUsage === undefined) return null;
  // `result.usage` can leave out the last request.
  const tokens = sumUsage(
    Object.values(result.modelUsage).map((used) => ({
      input_tokens: used.inputTokens ?? 0,
      output_tokens: used.outputTokens ?? 0,
      cache_read_tokens: used.cacheReadInputTokens ?? 0,
      cache_write_tokens: used.cacheCreationInputTokens ?? 0,
      cost_usd: 0,
    })),
  );
  return { ...tokens, cost_usd: result.total_cost_usd ?? 0 };
}

export function replyOf(
  seen: Seen,
  process: { exit: Exit; stderr: string; stopped: boolean; maxTurns: number },
): Reply {
  const { result } = seen;
  // The client drops a submission from its result when a limit falls on the same response.
  const submission = result?.structured_output ?? seen.taken;
  if (submission !== undefined) return { kind: 'submission', submission };
  if (process.stopped) return faulty(STOPPED_FAULT);
  if (seen.apiError) return faulty(apiFault(seen.apiError, seen.quotaResetsAt));
  if (result?.subtype === 'error_max_turns') return faulty(outOfTurns(process.maxTurns));
  if (result?.subtype === 'error_max_budget_usd') {
    // The client stops before it has looked at a submission in the response that crossed the limit.
    if (seen.offered !== undefined && !seen.offerVoid) return { kind: 'submission', submission: seen.offered };
    return faulty(OVER_BUDGET);
  }
  // The engine's own check lists every problem, and decides what comes of it.
  if (
    seen.offered !== undefined &&
    (result?.subtype === 'error_max_structured_output_retries' || result?.is_error === false)
  ) {
    return { kind: 'submission', submission: seen.offered };
  }
  if (result?.is_error === false) return { kind: 'prose', text: result.result ?? '' };
  return faulty(clientFault([...(result?.errors ?? []), result?.result ?? '', process.stderr].join(' '), process.exit));
}

const REJECTIONS = [400, 413, 422];
const CONTEXT_FULL = /prompt is too long|context (window|length|limit)/i;

export function apiFault({ kind, status = 0, text }: ApiError, resetsAt: string | undefined): Fault {
  const said = text ? ` Claude Code said: ${oneLine(text, 300)}` : '';
  if (CONTEXT_FULL.test(text))
    return { kind: 'context_full', message: "The conversation outgrew the model's context." };
  switch (kind) {
    case 'authentication_failed':
      return {
        kind: 'authentication',
        message: `The API refused the key or login. Check ANTHROPIC_API_KEY, or run \`claude auth login\`.${said}`,
      };
    case 'billing_error':
      return { kind: 'billing', message: `The account has no credit left.${said}` };
    case 'model_not_found':
      return { kind: 'model_not_found', message: `The model is not available to this account.${said}` };
    case 'rate_limit':
      return { kind: 'quota', message: `The usage limit is reached.${said}`, resetsAt };
    default:
      // The client classes a 400 that it does not recognise as `unknown`, as it does a failed connection.
      return kind === 'invalid_request' || REJECTIONS.includes(status)
        ? { kind: 'request_rejected', message: `The API rejected the request.${said}` }
        : { kind: 'service_unavailable', message: `The API is overloaded or cannot be reached.${said}` };
  }
}

function clientFault(said: string, exit: Exit): Fault {
  if (exit.startError)
    return { kind: 'client_missing', message: `Claude Code could not be started: ${exit.startError.message}` };
  if (/no conversation found/i.test(said))
    return { kind: 'conversation_lost', message: 'Claude Code no longer has the conversation.' };
  if (CONTEXT_FULL.test(said)) return apiFault({ kind: '', text: said }, undefined);
  const how = exit.signal ? `was killed by ${exit.signal}` : `exited with code ${exit.code}`;
  return { kind: 'crashed', message: `Claude Code ${how} before the agent had finished. ${oneLine(said, 400)}`.trim() };
}
