// What a report needs to know of one run. It holds no source, diff or brief.
import { type LegacyChain, legacyReview, scoreOf } from '../chain/legacy.ts';
import { type Fields, fieldsOf } from '../chain/loose.ts';
import { finalReview, isFinished } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import type { Reading } from '../protocol/reading.ts';
import { rolesOf } from '../protocol/roles.ts';
import { type Spend, spendOf } from './spend.ts';

export const SCORES = [
  'quality',
  'requirements_clarity',
  'dev_handoff_completeness',
  'test_coverage_adequacy',
] as const;
export type ScoreName = (typeof SCORES)[number];

interface Summary {
  status: string;
  reworkCycles: number;
  /** The final review's. */
  scores: Record<ScoreName, number | null>;
}

export interface RunSummary extends Summary {
  finished: boolean;
  /** Whether its pipeline ends in a review, without which it cannot be approved. */
  reviewable: boolean;
  /** Null where usage is hidden. */
  stages: { name: string; model: string; spend: Spend }[] | null;
  /** For the stages whose tool calls were seen. */
  reading: { name: string; reading: Reading }[];
}

/** A 1.2 chain, where all is an agent's word. */
export interface LegacySummary extends Summary {
  selfReportedTokens: number | null;
}

export function summariseRun(run: Run): RunSummary {
  const roles = rolesOf(run.plan.stages);
  const stages = run.stages.map((stage) => ({
    name: stage.name,
    model: stage.servedBy ?? stage.model,
    spend: spendOf([stage]),
  }));
  const finished = isFinished(run.status);
  return {
    status: run.status,
    finished,
    reviewable: roles.lastIndexOf('reviewer') > roles.lastIndexOf('developer'),
    reworkCycles: run.reworks.length,
    scores: scoresIn((finished && finalReview(run)?.handoff) || {}),
    stages: run.plan.settings.tokenTracking ? stages : null,
    reading: run.stages.filter(({ meter }) => meter.requests > 0).map(({ name, reading }) => ({ name, reading })),
  };
}

export function summariseLegacy({ status, reworks, handoffs, tokens }: LegacyChain): LegacySummary {
  return { status, reworkCycles: reworks.length, scores: scoresIn(legacyReview(handoffs)), selfReportedTokens: tokens };
}

function scoresIn(review: Fields): Summary['scores'] {
  const chain = fieldsOf(review.chain_quality);
  return {
    quality: scoreOf(review.quality_score),
    requirements_clarity: scoreOf(chain.requirements_clarity),
    dev_handoff_completeness: scoreOf(chain.dev_handoff_completeness),
    test_coverage_adequacy: scoreOf(chain.test_coverage_adequacy),
  };
}
