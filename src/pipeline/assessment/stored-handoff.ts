import { meterUsage } from '../../chain/meter.ts';
import { currentStage, runUsage } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { ClaimStatus } from '../../protocol/claims.ts';
import { FEWEST_STORED_GAPS } from '../../protocol/handoffs.ts';
import type { HandoffSpec } from '../../protocol/plan.ts';
import { stageAt } from '../../protocol/roles.ts';
import type { Submission } from '../../protocol/submission.ts';
import { totalTokens, usageJson } from '../../protocol/usage.ts';
import type { Ledger } from '../ledger/refresh.ts';
import type { Facts } from './assess.ts';
import type { Corrections } from './corrections.ts';

interface Accepted extends Ledger {
  submission: Submission;
  corrections: Corrections;
  /** The problems that repair did not put right. */
  unrepaired: string[];
}

/** The handoff as it is stored: the agent's fields, the engine's, and the evidence. */
export function storedHandoff(run: Run, { measurement, at }: Facts, accepted: Accepted): Record<string, unknown> {
  const { submission, corrections, claims, findings, unrepaired } = accepted;
  const stage = currentStage(run);
  const spec = stageAt(run.plan.stages, stage.position).handoff;
  const index = run.stages.length - 1;
  const concerned = claims.filter(
    (claim) => claim.raisedIn === index || submission.outcomes.some((outcome) => outcome.id === claim.id),
  );
  const standing = findings.filter((finding) => finding.stage === stage.name && !finding.resolved);
  return {
    handoff_type: spec.type === 'custom' ? spec.name : spec.type,
    ...submission.handoff.fields,
    ...corrections.measured,
    ...engineFields(run, spec, accepted),
    timestamp: at,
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
      findings: standing.map(({ code, subject, message, blocking }) => ({ code, subject, message, blocking })),
      unrepaired,
    },
  };
}

function engineFields(run: Run, spec: HandoffSpec, { submission, claims }: Accepted): Record<string, unknown> {
  const { handoff } = submission;
  const tokens_used = totalTokens(meterUsage(currentStage(run).meter));
  const properties = (status: ClaimStatus): string[] =>
    claims.filter((claim) => claim.kind === 'P' && claim.status === status).map((claim) => claim.text);
  switch (handoff.type) {
    case 'dev_to_test': {
      const { coverage_gaps: gaps, properties_believed: beliefs } = handoff.fields;
      const unnamed = (what: string): string => `Not applicable: the developer named no ${what}.`;
      const length = Math.max(gaps?.length ?? 0, FEWEST_STORED_GAPS);
      return {
        coverage_gaps: gaps && Array.from({ length }, (_, at) => gaps[at] ?? unnamed(`gap ${at + 1}`)),
        properties_believed:
          beliefs?.length === 0 ? [{ property: unnamed('property'), confidence: 'low', evidence: '' }] : beliefs,
        tokens_used,
      };
    }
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
      return {
        issues: handoff.fields.issues?.map(({ regression: _, ...issue }) => issue),
        total_tokens: totalTokens(runUsage(run)),
      };
    default:
      return spec.type === 'custom' && 'tokens_used' in Object(spec.schema.properties) ? { tokens_used } : {};
  }
}
