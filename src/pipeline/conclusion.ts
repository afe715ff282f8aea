import { finalReview, handoffsOf, roleOf } from '../chain/queries.ts';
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
import { judges, rolesOf } from '../protocol/roles.ts';
import { count } from '../support/text.ts';
import { awaitsJudge } from './ledger/declarations.ts';
import { hasNewRequest } from './ledger/requests.ts';
import type { Step } from './next-step.ts';
import { endWithoutEvidence } from './no-evidence.ts';

/** After the last stage of a cycle: finish, or go round again. */
export function conclude(run: Run): Step {
  const review = finalReview(run)?.review;
  const items = openItems(run, review?.approves === false);
  if (run.requestedRework !== null) return { do: 'rework', rework: newRework(run, items, run.requestedRework) };
  const lack = endWithoutEvidence(run);
  if (!lack && items.length === 0 && review?.approves !== false)
    return { do: 'halt', status: review ? 'approved' : 'passed', reason: null };
  const bar = whyNoRework(run, items);
  // Only what the change caused, or the task asks for, is the developer's to mend.
  const reason = lack && (bar || !(isRed(run) || hasNewRequest(run))) ? lack : bar;
  return reason ? { do: 'halt', status: 'needs_attention', reason } : { do: 'rework', rework: newRework(run, items) };
}

/** Where a judge has left the tree red or a request unmet, a review's verdict is settled. It is paid for once that is put right. */
export function reworkBeforeReview(run: Run): Step | undefined {
  const last = run.stages.at(-1);
  const isSettled =
    run.findings.some((one) => one.measured && findingBlocks(one) && !awaitsJudge(one, run.claims)) ||
    run.claims.some(({ kind, status }) => kind === 'U' && status === 'fail');
  if (!last || !judges(roleOf(run, last)) || !isSettled) return undefined;
  const items = openItems(run, false, (finding) => !awaitsJudge(finding, run.claims));
  return whyNoRework(run, items) ? undefined : { do: 'rework', rework: newRework(run, items) };
}

/** Whether something that the checks showed blocks the run. */
export function isRed({ findings }: Run): boolean {
  return findings.some((finding) => finding.measured && findingBlocks(finding));
}

function openItems(run: Run, reviewObjects: boolean, isDue = (_: Finding): boolean => true): ReworkItem[] {
  const reviewer = run.stages.findLast(({ result }) => result === finalReview(run))?.name;
  const isObjection = ({ kind, status, judgement }: Claim): boolean =>
    kind === 'I' ? status !== 'pass' : kind !== 'T' && status === 'fail' && judgement?.stage === reviewer;
  const isAskedFor = (claim: Claim): boolean => run.requestedRework !== null && claim.quoted !== undefined;
  const objections = run.claims.filter((claim) => (reviewObjects || isAskedFor(claim)) && isObjection(claim));
  const weighty = run.claims.filter(
    (claim) => claimBlocks(claim) || (objections.includes(claim) && (claim.severity !== 'low' || isAskedFor(claim))),
  );
  const findings = blockingBeside(weighty, run.findings).filter(isDue);
  // To send lesser things along widens the change. They go only where a review objects over nothing else.
  const claims = weighty.length + findings.length > 0 ? weighty : objections;
  const shownByBugs = claims.flatMap(({ kind, tests }) => (kind === 'B' ? tests : []));
  const isSaidByBug = ({ kind, verified, tests }: Claim): boolean =>
    kind === 'AC' && verified && tests.some((id) => shownByBugs.includes(id));
  return [...claims.filter((claim) => !isSaidByBug(claim)).map(claimItem), ...findings.map(findingItem)];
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
  if (hasNewRequest(run)) return undefined;
  const ids = (list: readonly ReworkItem[]): string => JSON.stringify(list.map((item) => item.id).toSorted());
  const previous = run.reworks.at(-1);
  if (run.cycleLimit === 0) return { code: 'rework_limit', message: `${open}, and this run does no rework by itself.` };
  if (previous && !previous.isAsked && ids(previous.items) === ids(items)) {
    return { code: 'rework_stuck', message: `${open}, the same as before the last rework cycle.` };
  }
  if (run.reworks.length >= run.cycleLimit) {
    return { code: 'rework_limit', message: `${open} after ${count(run.reworks.length, 'rework cycle')}, the limit.` };
  }
  return undefined;
}

function newRework(run: Run, items: ReworkItem[], note?: string): Rework {
  // One from an earlier cycle has been acted on.
  const review = run.stages.findLast(
    ({ result, cycle }) => result === finalReview(run) && cycle === run.reworks.length,
  )?.result;
  const testersFocus = handoffsOf(run, 'test_to_review').at(-1)?.recommended_focus_for_reviewer;
  const objection = review?.review?.approves === false ? handoffsOf(run, 'review_final').at(-1)?.summary : undefined;
  const isAsked = hasNewRequest(run);
  return {
    cycle: run.reworks.length + 1,
    items,
    focus: objection ?? (isAsked ? undefined : testersFocus) ?? '',
    note,
    ...(isAsked && { isAsked }),
    verdict: review?.review?.verdict ?? null,
    reviewFile: review?.file ?? null,
  };
}
