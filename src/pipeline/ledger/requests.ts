// Whatever the user asks for after the task is a claim, which holds the run up until a judge has passed it.
import type { UserInput } from '../../chain/events.ts';
import { questionOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { Claim } from '../../protocol/claims.ts';
import { judges, rolesOf } from '../../protocol/roles.ts';
import type { Outcome } from '../../protocol/submission.ts';
import { clip, unbroken } from '../../support/text.ts';
import { nextId, UNJUDGED } from './raise.ts';

/** The ledger is in many events. Briefs and views have the whole text beside it. */
const LONGEST_TEXT = 600;

/** Undefined where nothing is said, or no stage could settle it. */
export function requestFor(run: Run, text: string, asked = ''): Claim | undefined {
  const canSettle = rolesOf(run.plan.stages).some((role) => role === 'developer' || judges(role));
  if (text.trim() === '' || !canSettle) return undefined;
  const context = asked && ` (in answer to: ${clip(unbroken(asked), LONGEST_TEXT)})`;
  const stated = { kind: 'U', text: clip(unbroken(text), LONGEST_TEXT) + context } as const;
  return { id: nextId(run.claims, 'U'), ...stated, stage: 'you', raisedIn: -1, ...UNJUDGED };
}

export function requestOnResume(run: Run, { answer, rework }: UserInput): Claim | undefined {
  return rework === undefined ? requestFor(run, answer ?? '', questionOf(run)) : requestFor(run, rework);
}

export function isUnmetRequest({ kind, status }: Claim): boolean {
  return kind === 'U' && status !== 'pass';
}

/** Whether a request is unmet, and no developer has had the chance to meet it. */
export function hasNewRequest({ claims, reworks }: Run): boolean {
  const wasSent = ({ id }: Claim): boolean => reworks.some(({ items }) => items.some((item) => item.id === id));
  return claims.some((claim) => isUnmetRequest(claim) && claim.reply === undefined && !wasSent(claim));
}

/** The later request that a judge's outcome names, to set aside a criterion or a request that it contradicts. */
export function overruling(claim: Claim, { status, note = '' }: Outcome, ledger: readonly Claim[]): Claim | undefined {
  const id = status === 'pass' ? /^\W*overruled by (U\d+)/i.exec(note)?.[1]?.toUpperCase() : undefined;
  const from = claim.kind === 'AC' ? 0 : ledger.findIndex((one) => one.id === claim.id) + 1;
  return claim.kind === 'AC' || claim.kind === 'U' ? ledger.slice(from).find((one) => one.id === id) : undefined;
}
