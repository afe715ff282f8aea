import type { Fault, Reply } from '../../protocol/conversation.ts';
import { sumUsage, type Usage } from '../../protocol/usage.ts';
import { oneLine } from '../../support/text.ts';
import { type ClientExit, howItEnded } from '../client.ts';
import {
  faulty,
  OVER_BUDGET,
  outOfTurns,
  promptRefused,
  SERVICE_FAULTS,
  type ServiceFault,
  STOPPED_FAULT,
} from '../faults.ts';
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

export function replyOf(seen: Seen, exit: ClientExit, stopped: boolean, maxTurns: number): Reply {
  const { result } = seen;
  // The client drops a submission from its result when a limit falls on the same response.
  const submission = result?.structured_output ?? seen.taken;
  if (submission !== undefined) return { kind: 'submission', submission };
  if (stopped) return faulty(STOPPED_FAULT);
  if (seen.apiError) return faulty(apiFault(seen.apiError, seen.quotaResetsAt));
  if (result?.subtype === 'error_max_turns') return faulty(outOfTurns(maxTurns));
  const offer: Reply | undefined =
    seen.offered === undefined ? undefined : { kind: 'submission', submission: seen.offered };
  // The client stops before it has looked at a submission in the response that crossed the limit.
  if (result?.subtype === 'error_max_budget_usd') return offer && !seen.offerVoid ? offer : faulty(OVER_BUDGET);
  // The engine's own check lists every problem, and decides what comes of it.
  if (offer && (result?.subtype === 'error_max_structured_output_retries' || result?.is_error === false)) return offer;
  if (result?.is_error === false && result.num_turns === 0) return faulty(refusedByHook(result.result ?? ''));
  if (result?.is_error === false) return { kind: 'prose', text: result.result ?? '' };
  return faulty(clientFault([...(result?.errors ?? []), result?.result ?? '', exit.stderr].join(' '), exit));
}

/** The client's account has the hook's command before its words, and the prompt after. */
function refusedByHook(account: string): Fault {
  const words = account.replace(/\s+Original prompt:.*/s, '').replace(/^.*? by hook:\s*(\[.*?\]: )?/s, '');
  return promptRefused('A UserPromptSubmit hook in your Claude Code settings', words);
}

const REJECTIONS = [400, 413, 422];
const CONTEXT_FULL = /prompt is too long|context (window|length|limit)/i;

/** By the client's class for an error. */
const KINDS: Record<string, ServiceFault> = {
  authentication_failed: 'authentication',
  billing_error: 'billing',
  model_not_found: 'model_not_found',
  rate_limit: 'quota',
  invalid_request: 'request_rejected',
};

/** Classes for which the usual words would mislead. No further try can mend any. */
const OWN_FAULTS: Record<string, [ServiceFault, string]> = {
  cloud_credential_error: [
    'authentication',
    "The cloud provider's login is missing or has expired. Renew it with that provider's own tool.",
  ],
  oauth_org_not_allowed: [
    'authentication',
    "This subscription may not be used. See to the plan, ask the organisation's admin, or use an API key.",
  ],
  verification_required: ['authentication', 'The account must be verified first. Sign in to it in a browser.'],
  account_on_hold: ['billing', 'The account is on hold. Sign in to it in a browser to see why.'],
  // The client has already asked the model three times to go on.
  max_output_tokens: [
    'request_rejected',
    "The model's answers kept running past their length limit. Split the task, or raise CLAUDE_CODE_MAX_OUTPUT_TOKENS.",
  ],
};

export function apiFault({ kind: errorClass, status = 0, text }: ApiError, resetsAt: string | undefined): Fault {
  const said = text ? ` Claude Code said: ${oneLine(text, 300)}` : '';
  const own = OWN_FAULTS[errorClass];
  if (own) return { kind: own[0], message: own[1] + said, isFinal: true };
  if (CONTEXT_FULL.test(text)) return { kind: 'context_full', message: SERVICE_FAULTS.context_full };
  // The client classes a 400 that it does not recognise as `unknown`, as it does a failed connection.
  const kind = KINDS[errorClass] ?? (REJECTIONS.includes(status) ? 'request_rejected' : 'service_unavailable');
  const advice = kind === 'authentication' ? ' Check ANTHROPIC_API_KEY, or run `claude auth login`.' : '';
  return { kind, message: SERVICE_FAULTS[kind] + advice + said, ...(kind === 'quota' && { resetsAt }) };
}

function clientFault(said: string, exit: ClientExit): Fault {
  const ended = `Claude Code ${howItEnded(exit)}`;
  if (exit.startError) return { kind: 'client_missing', message: ended };
  if (/no conversation found/i.test(said))
    return { kind: 'conversation_lost', message: 'Claude Code no longer has the conversation.' };
  if (CONTEXT_FULL.test(said)) return apiFault({ kind: '', text: said }, undefined);
  return { kind: 'crashed', message: `${ended} before the agent had finished. ${oneLine(said, 400)}`.trim() };
}
