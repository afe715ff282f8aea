import type { Fault } from '../../protocol/conversation.ts';
import { oneLine } from '../../support/text.ts';
import { SERVICE_FAULTS, type ServiceFault } from '../faults.ts';
import type { LimitWindow, TurnError } from './messages.ts';

/** By Codex's class for an error, or by its HTTP status. */
const KINDS: Record<string, ServiceFault> = {
  unauthorized: 'authentication',
  401: 'authentication',
  403: 'authentication',
  apiKeySpendLimitExceeded: 'billing',
  projectSpendLimitExceeded: 'billing',
  organizationSpendLimitExceeded: 'billing',
  402: 'billing',
  modelNotFound: 'model_not_found',
  404: 'model_not_found',
  usageLimitExceeded: 'quota',
  rateLimitExceeded: 'quota',
  429: 'quota',
  contextWindowExceeded: 'context_full',
  badRequest: 'request_rejected',
  cyberPolicy: 'request_rejected',
  bioPolicy: 'request_rejected',
  400: 'request_rejected',
  413: 'request_rejected',
  422: 'request_rejected',
};

/** Where only the text tells. Codex classes spent credit as a usage limit, and hands on the body of a 400 unclassed. */
const TEXTS: [RegExp, ServiceFault][] = [
  [/^Quota exceeded/, 'billing'],
  [/^Missing environment variable/, 'authentication'],
  [/context_length_exceeded/, 'context_full'],
  [/model_not_found|model is not supported/, 'model_not_found'],
  [/^\s*\{/, 'request_rejected'],
];

/** `windows` are the account's usage limits, as last told. */
export function serviceFault(error: TurnError, windows: readonly LimitWindow[]): Fault {
  const kind = TEXTS.find(([text]) => text.test(error.message))?.[1] ?? KINDS[classOf(error)] ?? 'service_unavailable';
  const advice = kind === 'authentication' ? ' Run `codex login`, or check the provider in its config.' : '';
  const fault = { kind, message: `${SERVICE_FAULTS[kind]}${advice} Codex said: ${oneLine(error.message, 300)}` };
  const resets = windows.flatMap(({ usedPercent, resetsAt }) => (usedPercent >= 100 && resetsAt ? [resetsAt] : []));
  if (kind !== 'quota' || resets.length === 0) return fault;
  return { ...fault, resetsAt: new Date(Math.max(...resets) * 1000).toISOString() };
}

function classOf({ codexErrorInfo: info }: TurnError): string {
  return typeof info === 'string' ? info : String(Object.values(info ?? {})[0]?.httpStatusCode);
}
