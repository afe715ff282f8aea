import { finalReview, handoffsOf } from '../chain/queries.ts';
import type { Reason, Rework, ReworkItem, Run } from '../chain/run.ts';
import {
  blockingBeside,
  type Claim,
  claimBlocks,
  type Finding,
  findingBlocks,
  findingKey,
} from '../protocol/claims.ts';
import { placeOf } from '../protocol/evidence.ts';
import { rolesOf } from '../protocol/roles.ts';
import { count } from '../support/text.ts';
import type { Step } from './next-step.ts';
import { endWithoutEvidence } from './no-evidence.ts';

/** After the last stage of a cycle: finish, or go round again. */
export function conclude(run: Run): Step {
  const review = finalReview(run)?.review;
  const items = openItems(run, review?.approves === false);
  if (run.requestedRework !== null) return { do: 'rework', rework: newRework(run, items, run.requestedRework) };
  const lack = endWithoutEvidence(run);
  if (lack) {
    // Only what the change caused, or the task asks for, is the developer's to mend.
    if (isRed(run) && !whyNoRework(run, items)) return { do: 'rework', rework: newRework(run, items) };
    return { do: 'halt', status: 'needs_attention', reason: lack };
  }
  if (items.length === 0 && review?.approves !== false) {
    return { do: 'halt', status: review ? 'approved' : 'passed', reason: null };
  }
  const reason = whyNoRework(run, items);
  return reason ? { do: 'halt', status: 'needs_attention', reason } : { do: 'rework', rework: newRework(run, items) };
}

/** Whether something that the checks showed blocks the run. */
export function isRed({ findings }: Run): boolean {
  return findings.some((finding) => finding.measured && findingBlocks(finding));
}

function openItems(run: Run, reviewObjects: boolean): ReworkItem[] {
  const reviewer = run.stages.findLast(({ result }) => result === finalReview(run))?.name;
  // A review may object over what would not block by itself, such as a low bug.
  const isObjection = ({ kind, status, judgement }: Claim): boolean =>
    kind === 'I' ? status !== 'pass' : kind !== 'T' && status === 'fail' && judgement?.stage === reviewer;
  const isAskedFor = (claim: Claim): boolean => run.requestedRework !== null && claim.quoted !== undefined;
  const claims = run.claims.filter(
    (claim) => claimBlocks(claim) || ((reviewObjects || isAskedFor(claim)) && isObjection(claim)),
  );
  return [...claims.map(claimItem), ...blockingBeside(claims, run.findings).map(findingItem)];
}

function claimItem(claim: Claim): ReworkItem {
  return {
    id: claim.id,
    severity: claim.severity ?? 'high',
    category: claim.category ?? 'correctness',
    description: claim.text,
    location: claim.location ?? claim.tests.join(', '),
    resolution: claim.fix ?? claim.judgement?.note ?? '',
  };
}

function findingItem(finding: Finding): ReworkItem {
  return {
    id: findingKey(finding),
    severity: 'high',
    category: 'testing',
    description: finding.message,
    location: placeOf(finding),
    resolution: '',
  };
}

function whyNoRework(run: Run, items: readonly ReworkItem[]): Reason | undefined {
  const open = items.length > 0 ? `${count(items.length, 'item is', 'items are')} open` : 'The review did not approve';
  if (run.command === 'verify' && run.cycleLimit === 0) return { code: 'change_blocked', message: `${open}.` };
  if (!rolesOf(run.plan.stages).includes('developer')) {
    return { code: 'no_developer', message: `${open}, and this pipeline has no developer.` };
  }
  const ids = (list: readonly ReworkItem[]): string => JSON.stringify(list.map((item) => item.id).toSorted());
  const previous = run.reworks.at(-1);
  if (run.cycleLimit === 0) return { code: 'rework_limit', message: `${open}, and this run does no rework by itself.` };
  if (previous && ids(previous.items) === ids(items)) {
    return { code: 'rework_stuck', message: `${open}, the same as before the last rework cycle.` };
  }
  if (run.reworks.length >= run.cycleLimit) {
    return { code: 'rework_limit', message: `${open} after ${count(run.reworks.length, 'rework cycle')}, the limit.` };
  }
  return undefined;
}

function newRework(run: Run, items: ReworkItem[], note?: string): Rework {
  const review = finalReview(run);
  const testersFocus = handoffsOf(run, 'test_to_review').at(-1)?.recommended_focus_for_reviewer;
  const objection = review?.review?.approves === false ? handoffsOf(run, 'review_final').at(-1)?.summary : undefined;
  return {
    cycle: run.reworks.length + 1,
    items,
    focus: objection ?? testersFocus ?? '',
    note,
    verdict: review?.review?.verdict ?? null,
    reviewFile: review?.file ?? null,
  };
}
