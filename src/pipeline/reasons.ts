// Why a run halts, in words for the user.
import { handout } from '../chain/layout.ts';
import type { Reason, Run, StageRun } from '../chain/run.ts';
import type { Claim } from '../protocol/claims.ts';
import type { CheckSummary, MeasurementSummary } from '../protocol/evidence.ts';
import type { Plan } from '../protocol/plan.ts';
import { suitesOf } from '../protocol/proof.ts';
import { baseWithoutEvidence, lackOf, neitherHasEvidence } from './no-evidence.ts';

export const STOPPED: Reason = { code: 'stopped', message: 'The run was stopped.' };

export function questionReason(stage: string, asked: { reason: string; questions: string[] }): Reason {
  const lines = [`${stage} is blocked: ${asked.reason}`, ...asked.questions.map((question) => `- ${question}`)];
  return { code: 'blocked', message: lines.join('\n') };
}

export function handoutReason(run: Run, stage: StageRun): Reason {
  const { instructions, messages, schema } = handout(run, stage);
  const [brief, ...later] = messages;
  const sentBack = stage.unanswered?.kind === 'repair';
  const lines = [
    sentBack
      ? `The submission for ${stage.name} was sent back. The last message says why.`
      : `${stage.name} waits for an agent or a person to do it.`,
    ...(run.worktree ? [`- Work in: ${run.worktree.root}`] : []),
    `- Instructions: ${instructions}`,
    `- Brief: ${brief}`,
    ...later.map((message) => `- Message: ${message}`),
    `- Schema of the submission: ${schema}`,
  ];
  return { code: 'submission_required', message: lines.join('\n') };
}

export function approvalReason(stage: string, claims: readonly Claim[]): Reason {
  const dismissed = claims.filter((claim) => claim.dismissal === 'awaiting_user');
  if (dismissed.length === 0)
    return { code: 'approval_required', message: `${stage} is done and waits for your approval.` };
  const lines = dismissed.map(
    (claim) => `- ${claim.id} (${claim.severity}) ${claim.text}\n  Reason given: ${claim.judgement?.note ?? 'none'}`,
  );
  const heading = `${stage} dismissed what the auditor found, although the code has not changed. That needs your approval.`;
  return { code: 'approval_required', message: [heading, ...lines].join('\n') };
}

export function rejectionReason(stage: string, returned: { problems: string[]; file: string }): Reason {
  const heading = `${stage} gave no usable handoff, although asked again. What it sent is kept in ${returned.file}.`;
  const lines = returned.problems.slice(0, 5).map((problem) => `- ${problem}`);
  return { code: 'invalid_submission', message: [heading, ...lines].join('\n') };
}

/** Why no agent should be paid to work from this base. */
export function baseFault(base: MeasurementSummary, task: Pick<Plan, 'mendsTests'>): Reason | undefined {
  return setupFault(base.checks, task) ?? (task.mendsTests ? undefined : baseWithoutEvidence(base));
}

/** Why a given change cannot be judged. A base that shows nothing is no bar by itself, since the change may mend it. */
export function givenFault({ given, stages, baseline, measured, plan }: Run): Reason | undefined {
  if (!given || stages.length > 0 || !baseline || !measured || !baseFault(baseline, plan)) return undefined;
  return setupFault(measured.checks, plan) ?? (plan.mendsTests ? undefined : neitherHasEvidence(measured, baseline));
}

/** A reason as the text of an error: the cause, what the check printed, and what to do. */
export function withOutput({ message, output }: Reason): string {
  if (output === undefined) return message;
  const [cause, ...advice] = message.split('\n');
  return [cause, '', output.replace(/^(?=.)/gm, '  | '), '', ...advice].join('\n');
}

/** Set where a check could not start on the base. That is the set-up's fault, unless the task is to mend it. */
export function setupFault(checks: readonly CheckSummary[], task: Pick<Plan, 'mendsTests'>): Reason | undefined {
  const toMend = task.mendsTests ? suitesOf(checks, false) : [];
  const broken = checks.filter((one) => one.outcome === 'cannot_start' && !toMend.includes(one));
  if (broken.length === 0) return undefined;
  const lines = [...broken.map(lackOf), 'Install what it needs, or set `checks:` in neuralrelay.yaml.'];
  return { code: 'check_cannot_start', message: lines.join('\n') };
}
