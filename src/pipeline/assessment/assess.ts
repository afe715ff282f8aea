import { handoffFile } from '../../chain/layout.ts';
import { currentStage, leftOutOfScope, roleOf, workOf } from '../../chain/queries.ts';
import type { Run, StageResult } from '../../chain/run.ts';
import { type Claim, type Finding, findingBlocks, findingKey, isRedTest } from '../../protocol/claims.ts';
import { type Measurement, type Observation, placeOf, testId } from '../../protocol/evidence.ts';
import { LIMITS } from '../../protocol/limits.ts';
import { plannedProblems } from '../../protocol/planned.ts';
import { stageAt } from '../../protocol/roles.ts';
import { readSubmission, type Submission } from '../../protocol/submission.ts';
import { clip } from '../../support/text.ts';
import { awaitsJudge, note } from '../ledger/declarations.ts';
import { owedBy } from '../ledger/owed.ts';
import { changedFindings } from '../ledger/refresh.ts';
import { quoteIn } from '../ledger/regressions.ts';
import { type Settlement, settle } from '../ledger/settle.ts';
import { MAX_REPAIRS } from '../next-step.ts';
import { correct, ownTests } from './corrections.ts';
import { missingFiles, type PathFacts, withProjectPaths } from './paths.ts';
import { storedHandoff } from './stored-handoff.ts';
import { approvalProblems, fillerProblems } from './substance.ts';

/** What the engine found out, for a submission to be checked against. */
export interface Facts extends PathFacts {
  measurement: Measurement;
  /** The measurement that the stage began from. */
  atStart: Measurement;
  at: string;
}

export type Assessment =
  | { accepted: false; problems: string[]; findings: Finding[] }
  | { accepted: true; result: StageResult; claims: Claim[]; findings: Finding[] };

const RESCOPE =
  'The user has asked for something since the scope was set. Give `out_of_scope` anew, with all that still is, or empty.';

/** Decides whether the current stage's submission is accepted, or goes back with every problem listed. */
export function assess(run: Run, raw: unknown, facts: Facts): Assessment {
  const stage = currentStage(run);
  const planned = stageAt(run.plan.stages, stage.position);
  const unusable = unusableAtOnce(raw);
  if (unusable) return { accepted: false, problems: [unusable], findings: [] };
  const reading = readSubmission(raw, planned.handoff);
  if (reading.kind !== 'handoff') {
    return { accepted: false, problems: reading.kind === 'unusable' ? reading.problems : [], findings: [] };
  }

  const submission = withProjectPaths(reading.submission, run, facts);
  const { handoff } = submission;
  const settlement = settle(run, submission, facts.measurement);
  const own = ownTests(run, facts.measurement, facts.atStart);
  const corrections = correct(run, handoff, facts.measurement, own);
  const malformed = [...reading.problems, ...fillerProblems(submission)];
  if (run.command === 'plan') malformed.push(...plannedProblems(handoff.fields));
  const strict = run.plan.settings.strictHandoffs;
  const selfContradictions = handoff.type === 'review_final' ? approvalProblems(handoff.fields, settlement.claims) : [];

  // Unrepaired, the first kind fails the run. The second stays on the record, and the run goes on.
  const fatal = [...(strict ? malformed : []), ...noChange(run, handoff)];
  const mustRescope =
    handoff.type === 'dev_to_test' &&
    owedBy(run, stage).some(({ kind }) => kind === 'U') &&
    leftOutOfScope(run).length > 0;
  const rescoped = mustRescope && handoff.fields.out_of_scope !== undefined;
  const repairable = [
    ...(mustRescope && !rescoped ? [RESCOPE] : []),
    ...missingFiles(submission, facts),
    ...settlement.problems,
    ...selfContradictions,
    ...blockingForDeveloper(run, settlement),
  ];
  const warnings = malformed.map((text) => note('handoff_invalid', `${stage.name} ${text.split(':')[0]}`, text));
  const noted = stageFindings(run, [
    ...settlement.contradictions,
    ...corrections.observations,
    ...(strict ? [] : warnings),
    ...cutShort(run),
  ]);
  if (fatal.length > 0 || (repairable.length > 0 && stage.allowance.repairs < MAX_REPAIRS)) {
    return { accepted: false, problems: [...fatal, ...repairable], findings: changedFindings(run, noted) };
  }

  const { claims } = settlement;
  const findings = [...settlement.findings, ...noted];
  const result: StageResult = {
    file: handoffFile(stage),
    handoff: storedHandoff(run, facts, { submission, corrections, claims, findings, unrepaired: repairable }),
    keyContext: submission.keyContext.filter((excerpt) => facts.exists(excerpt.path)),
    commitSubject: submission.commitSubject,
    measurement: run.measured?.file ?? '',
    ownTests: own.map(testId),
    needsApproval: planned.approval || claims.some((claim) => claim.dismissal === 'awaiting_user'),
    ...(rescoped && { rescoped }),
  };
  if (handoff.type === 'review_final') {
    const { verdict = null, quality_score: score = null } = handoff.fields;
    result.review = { verdict, score, approves: verdict === 'approved' && selfContradictions.length === 0 };
  }
  return { accepted: true, result, claims, findings: changedFindings(run, findings) };
}

function unusableAtOnce(raw: unknown): string | undefined {
  if (typeof raw === 'string') return 'You answered in prose and submitted nothing. Submit your handoff, or `blocked`.';
  const bytes = Buffer.byteLength(JSON.stringify(raw) ?? '');
  if (bytes <= LIMITS.submissionBytes) return undefined;
  return `The submission is ${bytes} bytes, and the limit is ${LIMITS.submissionBytes}. Leave out file contents and logs.`;
}

function noChange(run: Run, handoff: Submission['handoff']): string[] {
  const stage = currentStage(run);
  if (roleOf(run, stage) !== 'developer' || stage.cycle > 0) return [];
  if (workOf(run, (other) => other === stage).length > 0) return [];
  if (workOf(run, (other) => roleOf(run, other) === 'developer').length === 0) {
    return [
      'Git shows no change to any file. Make the change, or submit `blocked` and say why none is needed or possible.',
    ];
  }
  // A later developer may find nothing left to do, but must say so.
  const listsChanges = handoff.type === 'dev_to_test' && (handoff.fields.files_changed ?? []).length > 0;
  return listsChanges
    ? ['Git shows no change by this stage, yet `files_changed` lists some. Make the change, or leave the list empty.']
    : [];
}

const MAX_FINDINGS_LISTED = 30;

/** Not a declared change that waits for its judge, nor a red test of which the developer has said why it stays red. */
function blockingForDeveloper(run: Run, { findings, claims }: Settlement): string[] {
  if (roleOf(run, currentStage(run)) !== 'developer') return [];
  const explained = claims.flatMap(({ reply, origin, tests }) => {
    if (reply?.cycle !== currentStage(run).cycle) return [];
    return reply.status === 'fail' || (origin === 'regression' && quoteIn(reply.note ?? '', run)) ? tests : [];
  });
  const waits = (finding: Finding): boolean =>
    awaitsJudge(finding, claims) || (isRedTest(finding) && explained.includes(finding.subject));
  const blocking = findings.filter((finding) => findingBlocks(finding) && !waits(finding));
  const listed = blocking
    .slice(0, MAX_FINDINGS_LISTED)
    .map((finding) => `${finding.code}: ${placeOf(finding)}\n${clip(finding.message, 800)}`);
  const more = blocking.length - listed.length;
  return more > 0 ? [...listed, `${more} more findings block the run. Run the checks to see them.`] : listed;
}

function cutShort(run: Run): Observation[] {
  const stage = currentStage(run);
  const wrapUp = stage.recoveries.find(({ recovery }) => recovery === 'wrap_up');
  if (wrapUp === undefined) return [];
  const message = `${wrapUp.fault.message} It handed off what it had done, which may not be all.`;
  return [note('stage_cut_short', stage.name, message)];
}

/** What is noted about this submission. What was noted about the stage's last one, and no longer holds, is resolved. */
function stageFindings(run: Run, observations: readonly Observation[]): Finding[] {
  const stage = currentStage(run).name;
  const standing = observations.map((observation) => ({ ...observation, stage, resolved: false, measured: false }));
  const keys = new Set(standing.map(findingKey));
  const outdated = run.findings.filter(
    (old) =>
      old.stage === stage && !old.measured && REPLACED_BY_RESUBMITTING.includes(old.code) && !keys.has(findingKey(old)),
  );
  return [...standing, ...outdated.map((finding) => ({ ...finding, resolved: true }))];
}

const REPLACED_BY_RESUBMITTING = ['claim_contradicted', 'file_unreported', 'handoff_invalid', 'stage_cut_short'];
