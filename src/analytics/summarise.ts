import { finalReview, isFinished, isMereVerify, roleOf } from '../chain/queries.ts';
import type { Run, SelfReport, StageRun } from '../chain/run.ts';
import { difficultyOfTask } from '../pipeline/routing/difficulty.ts';
import type { Claim } from '../protocol/claims.ts';
import type { Verdict } from '../protocol/handoffs.ts';
import { proofOf } from '../protocol/proof.ts';
import { rolesOf, stageAt } from '../protocol/roles.ts';
import { countClaims } from '../protocol/strength.ts';
import { groupBy } from '../support/collections.ts';
import { type Fields, fieldsOf, scoreOf } from '../support/loose.ts';
import { oneLine } from '../support/text.ts';
import { checkedClaims } from './checked-claims.ts';
import { spendOf } from './spend.ts';
import type { Beliefs, Confidence, Cost, RunSummary, StageSummary } from './summary.ts';
import { readingSummary, SUMMARY_FORMAT, SUMMARY_LIMITS } from './summary.ts';

const VERDICTS: Verdict[] = ['approved', 'changes_requested', 'needs_rework'];

export function summariseRun(run: Run): RunSummary {
  const roles = rolesOf(run.plan.stages);
  const finished = isFinished(run.status);
  const review = finished ? finalReview(run) : undefined;
  const ofKind = (wanted: Claim['kind']): Claim[] => run.claims.filter(({ kind }) => kind === wanted);
  // With no agent to mend one, a finding that is simply gone was the base's.
  const findings = run.findings.filter(({ resolved, accepted }) => !isMereVerify(run) || !resolved || accepted);
  return {
    format: SUMMARY_FORMAT,
    id: run.id,
    self_reported: false,
    self_reported_tokens: null,
    title: titleOf(run.task),
    started_at: new Date(run.startedAt).toISOString(),
    updated_at: new Date(run.updatedAt).toISOString(),
    duration_ms: run.activeMs,
    status: run.status,
    reason_code: run.reason?.code ?? null,
    finished,
    reviewable: roles.lastIndexOf('reviewer') > roles.lastIndexOf('developer'),
    undone: run.undone !== null,
    command: run.command,
    pipeline: nameOf(run.plan.source.replace(/^.*[\\/]/, '')),
    complexity: run.command === 'verify' ? null : difficultyOfTask(run).complexity,
    verdict: review?.review?.verdict ?? null,
    scores: scoresIn(review?.handoff ?? {}),
    rework_cycles: run.reworks.length,
    requested_cycles: run.reworks.filter(
      ({ note, items }) => (note !== undefined || items.length > 0) && items.every(({ id }) => /^U\d/.test(id)),
    ).length,
    cost: costOf(run, run.stages),
    stages: run.stages.slice(0, SUMMARY_LIMITS.stages).map((stage, index) => summariseStage(run, stage, index)),
    untested: run.measured && run.baseline ? proofOf(run.measured, run.baseline).is !== 'held' : run.untested,
    claims: claimCounts(run.claims),
    findings: occurrences(findings.map(({ code }) => code)),
    bug_severities: occurrences(ofKind('B').map(({ severity }) => severity)),
    issue_categories: occurrences(ofKind('I').map(({ category }) => category)),
    ...(run.selfReported && unmeasured(run.selfReported)),
  };
}

function claimCounts(claims: readonly Claim[]): RunSummary['claims'] {
  const fixed = countClaims(claims.filter(({ status, everFailed }) => status === 'pass' && everFailed));
  return countClaims(claims).map((group) => ({
    ...group,
    fixed: fixed.find(({ kind, status }) => kind === group.kind && status === group.status)?.verified ?? 0,
  }));
}

function summariseStage(run: Run, stage: StageRun, index: number): StageSummary {
  const { runner } = stageAt(run.plan.stages, stage.position);
  // Whatever model a handed-out stage names, it is not known who did it.
  const modelName = (model: string): string => (runner === 'external' ? runner : nameOf(model));
  const askedModel = stage.routes[0]?.model ?? stage.model;
  const { checked, contradicted } = checkedClaims(run, stage);
  const believed = run.claims.filter(({ kind, raisedIn }) => kind === 'P' && raisedIn === index);
  const beliefs = (level: Confidence): Beliefs => beliefsIn(believed.filter(({ confidence }) => confidence === level));
  return {
    name: nameOf(stage.name),
    agent: nameOf(stage.agent),
    role: roleOf(run, stage),
    model: modelName(stage.servedBy ?? stage.model),
    asked_model: modelName(askedModel),
    escalated: askedModel !== stage.model,
    runner,
    cycle: stage.cycle,
    started_at: new Date(stage.startedAt).toISOString(),
    duration_ms: stage.activeMs,
    finished: stage.result !== null,
    cost: runner === 'external' ? null : costOf(run, [stage]),
    reading: readingSummary(stage),
    repairs: stage.repairs,
    recoveries: stage.recoveries.length,
    claims_checked: checked,
    claims_contradicted: contradicted,
    beliefs: { high: beliefs('high'), medium: beliefs('medium'), low: beliefs('low') },
  };
}

function unmeasured({ status, review, verdict, tokens, reworks }: SelfReport): Partial<RunSummary> {
  return {
    self_reported: true,
    self_reported_tokens: tokens !== null && tokens <= SUMMARY_LIMITS.amount ? tokens : null,
    duration_ms: null,
    status,
    finished: verdict !== null,
    reviewable: verdict !== null,
    command: null,
    pipeline: null,
    complexity: null,
    // Nothing checked what the reviewer wrote there, so it may be prose, which a summary must not hold.
    verdict: verdict === null || VERDICTS.some((known) => known === verdict) ? verdict : 'other',
    scores: scoresIn(review),
    rework_cycles: reworks.length,
    cost: null,
    stages: [],
    claims: [],
  };
}

function costOf(run: Run, stages: readonly StageRun[]): Cost | null {
  return run.plan.settings.tokenTracking ? spendOf(stages) : null;
}

function beliefsIn(claims: readonly Claim[]): Beliefs {
  const standing = claims.filter(({ status, everFailed }) => status !== 'fail' && !everFailed);
  const held = standing.filter(({ status }) => status === 'pass').length;
  return { held, falsified: claims.length - standing.length, unsettled: standing.length - held };
}

function occurrences(codes: readonly (string | undefined)[]): Record<string, number> {
  const groups = groupBy(codes, (code) => nameOf(code ?? '') || 'unknown');
  return Object.fromEntries([...groups].map(([code, group]) => [code, group.length]));
}

function scoresIn(review: Fields): RunSummary['scores'] {
  const chain = fieldsOf(review.chain_quality);
  return {
    quality: scoreOf(review.quality_score),
    requirements_clarity: scoreOf(chain.requirements_clarity),
    dev_handoff_completeness: scoreOf(chain.dev_handoff_completeness),
    test_coverage_adequacy: scoreOf(chain.test_coverage_adequacy),
  };
}

export function titleOf(task: string): string {
  const [firstLine = ''] = task.trim().split(/[\r\n]/, 1);
  return nameOf(firstLine.replace(/^#+\s+/, ''), SUMMARY_LIMITS.title);
}

function nameOf(text: string, limit = SUMMARY_LIMITS.name): string {
  return oneLine(text, limit).replace(/\p{Cs}/gu, '\ufffd');
}
