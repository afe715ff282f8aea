import { spendOf } from '../analytics/spend.ts';
import { readingSummary } from '../analytics/summary.ts';
import { currentHandoffFile, handout } from '../chain/layout.ts';
import { isEstimated } from '../chain/meter.ts';
import { changeOf, finalReview, leftOutOfScope, roleOf } from '../chain/queries.ts';
import type { Run, StageRun } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import type { ShownRun } from '../engine/as-it-stands.ts';
import type { RunPatches } from '../engine/diff.ts';
import type { Claim } from '../protocol/claims.ts';
import { runLimitUsd } from '../protocol/spending.ts';
import { countClaims, strengthOf, verificationOf } from '../protocol/strength.ts';
import { changeType } from '../protocol/tree.ts';
import { usageJson } from '../protocol/usage.ts';
import type { Fields } from '../support/loose.ts';
import { issueJson, pullRequestJson } from './chain/github.ts';
import { selfReportedJson } from './chain/self-reported.ts';
import { untestedNotice } from './evidence.ts';
import { handoffWithoutUsage } from './hidden-usage.ts';
import { nextCommands } from './next-commands.ts';
import { picked } from './picked.ts';
import { plannedJson } from './planned.ts';
import { requestsJson } from './requests.ts';
import { stagesToCome } from './status.ts';
import { worktreeJson } from './worktree.ts';

/** A run as `--json` prints it. Programs depend on these names: add, but never rename or remove. */
export function runJson(run: ShownRun, { handoffDir }: ChainStore): Record<string, unknown> {
  if (run.selfReported) return selfReportedJson(run, run.selfReported, handoffDir);
  const review = finalReview(run)?.review;
  const current = run.stages.at(-1);
  const tracked = run.plan.settings.tokenTracking;
  return {
    ...picked(run, 'id', 'task', 'command', 'status', 'reason'),
    unchecked: untestedNotice(run) ?? null,
    verification: verificationOf(countClaims(run.claims)),
    verdict: review?.verdict ?? null,
    quality_score: review?.score ?? null,
    rework_cycles: run.reworks.length,
    started_at: run.startedAt,
    duration_ms: run.activeMs,
    health: run.status === 'running' ? run.health : null,
    handout: current?.progress.is === 'handed_out' ? handout(run, current) : null,
    budget_usd: run.plan.settings.budgetUsd,
    limit_usd: runLimitUsd(run.plan.settings),
    undone: run.undone !== null,
    worktree: worktreeJson(run),
    landed: run.landing && 'commit' in run.landing ? { commit: run.landing.commit, into: run.landing.into } : null,
    plan: plannedJson(run),
    issue: issueJson(run.issue),
    pull_request: pullRequestJson(run.pullRequest),
    usage: tracked ? usageJson(spendOf(run.stages).usage) : null,
    cost_estimated: run.stages.some((stage) => isEstimated(stage.meter)),
    cost_incomplete: spendOf(run.stages).cost_incomplete,
    stage_skipped: run.plan.skipped ?? null,
    stages_to_come: stagesToCome(run).map((stage) => picked(stage, 'name', 'agent', 'model')),
    stages: run.stages.map((stage) => ({
      ...picked(stage, 'name', 'agent', 'cycle', 'model', 'repairs'),
      role: roleOf(run, stage),
      status: stageStatus(run, stage),
      model_reason: stage.routes.at(-1)?.reason ?? null,
      served_by: stage.servedBy ?? null,
      usage: tracked ? usageJson(spendOf([stage]).usage) : null,
      requests: stage.meter.requests,
      reading: readingSummary(stage),
      continued: stage.continuation?.continues ?? false,
      recoveries: stage.recoveries.map(({ recovery, fault }) => ({ recovery, cause: fault.kind })),
      duration_ms: stage.activeMs,
      handoff: stage.result ? `${handoffDir}/${run.id}/${currentHandoffFile(run, stage)}` : null,
    })),
    compared: run.given && { text: run.given.compared, base: run.given.baseCommit, head: run.given.headCommit },
    files_changed: changeOf(run).map((change) => ({ path: change.path, change_type: changeType(change) })),
    ignored_files: run.losses,
    checks: (run.measured?.checks ?? []).map(({ check, outcome, counts }) => ({
      name: check.name,
      run: check.run,
      outcome,
      tests: counts,
    })),
    reused_from: run.measured?.reusedFrom ?? null,
    coverage: run.measured?.coverage ?? null,
    mutants: run.measured?.mutants ?? null,
    claims: run.claims.map(claimJson),
    out_of_scope: leftOutOfScope(run),
    ...requestsJson(run),
    tests_left_out: run.trimming.leftOut.map(({ as, tests, file }) => ({
      as,
      tests,
      patch: `${handoffDir}/${run.id}/${file}`,
    })),
    findings: run.findings.map((finding) => ({
      ...picked(finding, 'code', 'stage', 'subject', 'line', 'message', 'blocking', 'resolved', 'accepted', 'place'),
      declared_as: finding.declaredAs,
    })),
    denials: run.denials,
    next: nextCommands(run),
  };
}

function claimJson(claim: Claim): Fields {
  return {
    ...picked(claim, 'id', 'text', 'status', 'verified', 'doubt', 'tests', 'stage', 'severity', 'confidence'),
    ...picked(claim, 'origin', 'twin'),
    strength: strengthOf(claim),
    note: noteOf(claim),
    asked_for: claim.askedFor,
  };
}

/** What its judge said, where that is still its status. */
export function noteOf({ judgement, status }: Claim): string | undefined {
  return judgement?.status === status ? judgement.note : undefined;
}

/** With its handoffs, and its diff where that was asked for. */
export function chainJson(run: Run, store: ChainStore, diff: RunPatches | undefined): Record<string, unknown> {
  const handoffs = run.stages.filter(({ result }) => result).map((stage) => handoffJson(run, stage));
  return { ...runJson(run, store), handoffs, ...(diff && { diff: 'patches' in diff ? diff.patches : null }) };
}

export interface HandoffJson {
  stage: string;
  cycle: number;
  file: string;
  handoff: Fields;
}

export function handoffJson(run: Run, stage: StageRun): HandoffJson {
  const stored = stage.result?.handoff ?? {};
  const handoff = run.plan.settings.tokenTracking ? stored : handoffWithoutUsage(stored);
  return { stage: stage.name, cycle: stage.cycle, file: currentHandoffFile(run, stage), handoff };
}

/** A stage that is not done is in the state that its run is in. */
function stageStatus(run: Run, { progress }: StageRun): string {
  return progress.is === 'done' || progress.is === 'awaiting_approval' ? 'done' : run.status;
}

/** For a chain's folder with nothing in it yet. */
export function emptyJson({ id, starting }: { id: string; starting: boolean }): Record<string, unknown> {
  return { id, status: starting ? 'starting' : 'never_began', reason: null, stages: [], claims: [], findings: [] };
}
