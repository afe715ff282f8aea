import { meterUsage } from '../../chain/meter.ts';
import { currentStage, runUsage } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { Claim, ClaimStatus, Finding } from '../../protocol/claims.ts';
import type { Measurement } from '../../protocol/evidence.ts';
import type { Handoff } from '../../protocol/handoffs.ts';
import { stageAt } from '../../protocol/roles.ts';
import type { Submission } from '../../protocol/submission.ts';
import { totalTokens, usageJson } from '../../protocol/usage.ts';
import type { Corrections } from './corrections.ts';

export interface Accepted {
  submission: Submission;
  corrections: Corrections;
  measurement: Measurement;
  claims: Claim[];
  /** This stage's own. */
  findings: Finding[];
  /** What repair did not put right. */
  problems: string[];
  at: string;
}

/** The handoff as it is stored: the agent's fields, the engine's, and the evidence. */
export function storedHandoff(run: Run, accepted: Accepted): Record<string, unknown> {
  const { submission, corrections, measurement } = accepted;
  const stage = currentStage(run);
  const spec = stageAt(run.plan.stages, stage.position).handoff;
  const index = run.stages.length - 1;
  const concerned = accepted.claims.filter(
    (claim) => claim.raisedIn === index || submission.outcomes.some((outcome) => outcome.id === claim.id),
  );
  return {
    handoff_type: spec.type === 'custom' ? spec.name : spec.type,
    ...submission.handoff.fields,
    ...corrections.measured,
    ...engineFields(run, submission.handoff, accepted.claims),
    timestamp: accepted.at,
    evidence: {
      stage: stage.name,
      cycle: stage.cycle,
      model: stage.servedBy ?? stage.model,
      usage: usageJson(meterUsage(stage.meter)),
      tree: run.tree,
      checks: measurement.checks.map(({ check, outcome, counts }) => ({ name: check.name, outcome, tests: counts })),
      claimed: corrections.claimed,
      claims: concerned.map(({ id, text, status, verified, tests }) => ({ id, text, status, verified, tests })),
      outcomes: submission.outcomes,
      test_changes: submission.testChanges,
      key_context: submission.keyContext,
      findings: accepted.findings.map(({ code, subject, message, blocking }) => ({ code, subject, message, blocking })),
      unrepaired: accepted.problems,
    },
  };
}

function engineFields(run: Run, handoff: Handoff, claims: readonly Claim[]): Record<string, unknown> {
  const stage = currentStage(run);
  const tokens_used = totalTokens(meterUsage(stage.meter));
  const properties = (status: ClaimStatus): string[] =>
    claims.filter((claim) => claim.kind === 'P' && claim.status === status).map((claim) => claim.text);
  switch (handoff.type) {
    case 'dev_to_test':
      return { tokens_used };
    case 'test_to_review':
      return {
        // A bug's tests are in the ledger. The 1.2 schema has no place for them.
        bugs_found: handoff.fields.bugs_found?.map(({ tests: _, ...bug }) => bug),
        property_verification: {
          confirmed: properties('pass'),
          falsified: properties('fail'),
          inconclusive: properties('open'),
        },
        tokens_used,
      };
    case 'review_final':
      return { total_tokens: totalTokens(runUsage(run)) };
    case 'custom': {
      const spec = stageAt(run.plan.stages, stage.position).handoff;
      const asksForTokens = spec.type === 'custom' && 'tokens_used' in Object(spec.schema.properties);
      return asksForTokens ? { tokens_used } : {};
    }
    default:
      return {};
  }
}
