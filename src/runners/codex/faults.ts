import type { Fault } from '../../protocol/conversation.ts';
import { oneLine } from '../../support/text.ts';
import { SERVICE_FAULTS, type ServiceFault } from '../faults.ts';
import type { LimitWindow, TurnError } from './messages.ts';

/** Codex's classes for an error, and HTTP statuses. Any other is taken for an outage. */
const CLASSES: [ServiceFault, RegExp][] = [
  ['authentication', /^(unauthorized|401|403)$/],
  ['billing', /^(\w+SpendLimitExceeded|sessionBudgetExceeded|402)$/],
  ['model_not_found', /^(modelNotFound|404)$/],
  ['quota', /^(usageLimitExceeded|rateLimitExceeded|429)$/],
  ['context_full', /^contextWindowExceeded$/],
  ['request_rejected', /^(badRequest|other|400|413|422)$/],
];

/** A policy has said no, the service's or a company's, so the stage is not tried again. */
const POLICIES = ['cyberPolicy', 'bioPolicy', 'misalignmentPolicyViolation', 'inferenceHookDenied', 'tooManyDenials'];

/** Where only the text tells. Codex classes spent credit as a usage limit, and both a 400 and a broken stream as `other`. */
const TEXTS: [ServiceFault, RegExp][] = [
  ['billing', /^Quota exceeded|^To use Codex with your ChatGPT plan/],
  ['authentication', /^Missing environment variable/],
  ['context_full', /context_length_exceeded/],
  ['model_not_found', /model_not_found|model is not supported/],
  ['service_unavailable', /stream disconnected|timed out|unexpected status 5/],
];

/** `windows` are the account's usage limits, as last told. */
export function serviceFault(error: TurnError, windows: readonly LimitWindow[]): Fault {
  const said = `Codex said: ${oneLine(error.message, 300)}`;
  if (POLICIES.includes(classOf(error)))
    return { kind: 'request_rejected', message: `A policy stopped the agent. ${said}`, isFinal: true };
  const [kind = 'service_unavailable'] =
    TEXTS.find(([, text]) => text.test(error.message)) ?? CLASSES.find(([, name]) => name.test(classOf(error))) ?? [];
  const advice = kind === 'authentication' ? ' Run `codex login`, or check the provider in its config.' : '';
  const fault = { kind, message: `${SERVICE_FAULTS[kind]}${advice} ${said}` };
  const resets = windows.flatMap(({ usedPercent, resetsAt }) => (usedPercent >= 100 && resetsAt ? [resetsAt] : []));
  if (kind !== 'quota' || resets.length === 0) return fault;
  return { ...fault, resetsAt: new Date(Math.max(...resets) * 1000).toISOString() };
}

function classOf({ codexErrorInfo: info }: TurnError): string {
  return typeof info === 'string' ? info : String(Object.values(info ?? {})[0]?.httpStatusCode);
}
