// Sums over runs. A tally is plain JSON that holds nothing but whole numbers, so tallies merge exactly, in any order.
import { type StageTables, stageTables } from './stage-tables.ts';
import { byScore, dayOf, isFullyPriced, lacksProof, neededRework, type RunSummary, type ScoreName } from './summary.ts';
import { addTo, costSums, keyOf, NO_COST, type ScoreSums, type Share, type SumTable } from './sums.ts';

/** Raised when a stored tally must be made again from its summaries. */
export const TALLY_VERSION = 3;

export interface Occurrences {
  count: number;
  runs: number;
}

/** The part of a tally that tells how runs ended. */
export interface OutcomeSums {
  /** Measured runs. Self-reported ones are counted under `legacy` alone, and those of `verify` under `verifies`. */
  runs: number;
  approved: number;
  finished: number;
  reworked: number;
  /** Finished runs with a review, and those approved with no rework. */
  reviewed: number;
  first_passes: number;
  scores: Record<ScoreName, ScoreSums>;
  costed: Share;
  /** Runs that could have been approved and are no longer going, and whose whole cost is known. */
  attempts: { approved: number; nano_usd: number };
}

export interface Tally extends OutcomeSums, StageTables {
  statuses: SumTable<number>;
  /** Those of them that lack proof. */
  unverified: SumTable<number>;
  /** Why runs failed, by code. */
  failures: SumTable<number>;
  /** Of the finished runs. */
  duration_ms: number;
  /** By kind and status. */
  claims: SumTable<{ count: number; verified: number }>;
  findings: SumTable<Occurrences>;
  bug_severities: SumTable<Occurrences>;
  issue_categories: SumTable<Occurrences>;
  verifies: { runs: number; statuses: SumTable<number>; findings: SumTable<Occurrences>; costed: Share };
  plans: Share;
  legacy: {
    runs: number;
    statuses: SumTable<number>;
    reworked: number;
    scores: Record<ScoreName, ScoreSums>;
    tokens: { runs: number; sum: number };
  };
}

export interface DayTally {
  /** `YYYY-MM-DD`, in UTC. */
  day: string;
  tally: Tally;
}

const NO_SCORES = scoreSums({});

export const EMPTY_TALLY: Readonly<Tally> = {
  runs: 0,
  statuses: {},
  unverified: {},
  failures: {},
  approved: 0,
  finished: 0,
  reworked: 0,
  duration_ms: 0,
  reviewed: 0,
  first_passes: 0,
  scores: NO_SCORES,
  costed: { runs: 0, cost: NO_COST },
  attempts: { approved: 0, nano_usd: 0 },
  stages: {},
  models: {},
  agents: {},
  trials: {},
  reading: {},
  claims: {},
  findings: {},
  bug_severities: {},
  issue_categories: {},
  verifies: { runs: 0, statuses: {}, findings: {}, costed: { runs: 0, cost: NO_COST } },
  plans: { runs: 0, cost: NO_COST },
  legacy: { runs: 0, statuses: {}, reworked: 0, scores: NO_SCORES, tokens: { runs: 0, sum: 0 } },
};

export function tallyOfAll(summaries: readonly RunSummary[]): Tally {
  return sumTallies(summaries.map(tallyOf));
}

export function sumTallies(tallies: Iterable<Tally>): Tally {
  const total = addTo({} as Tally, EMPTY_TALLY);
  for (const tally of tallies) addTo(total, tally);
  return total;
}

/** It holds one tally for each day, however many summaries pass through. */
export function tallyByDay(summaries: Iterable<RunSummary>): DayTally[] {
  const days = new Map<string, Tally>();
  for (const summary of summaries) {
    const day = dayOf(summary);
    days.set(day, addTo(days.get(day) ?? sumTallies([]), tallyOf(summary)));
  }
  return [...days].map(([day, tally]) => ({ day, tally }));
}

export function tallyOf(run: RunSummary): Tally {
  if (run.self_reported) return legacyTally(run);
  if (run.command === 'verify') return verifyTally(run);
  // It made no change, so it has no outcome to count.
  if (run.command === 'plan')
    return { ...EMPTY_TALLY, plans: run.cost ? { runs: 1, cost: costSums(run.cost) } : EMPTY_TALLY.plans };
  const approved = run.status === 'approved';
  const reviewed = run.finished && run.reviewable;
  const cost = run.cost && costSums(run.cost);
  const attempted = run.reviewable && run.status !== 'running' && isFullyPriced(run);
  return {
    ...EMPTY_TALLY,
    runs: 1,
    statuses: { [keyOf(run.status)]: 1 },
    unverified: lacksProof(run) ? { [keyOf(run.status)]: 1 } : {},
    failures: run.status === 'failed' ? { [keyOf(run.reason_code ?? 'unknown')]: 1 } : {},
    approved: Number(approved),
    finished: Number(run.finished),
    reworked: Number(run.finished && neededRework(run)),
    duration_ms: run.finished ? Math.round(run.duration_ms ?? 0) : 0,
    reviewed: Number(reviewed),
    first_passes: Number(reviewed && approved && !neededRework(run)),
    scores: scoreSums(run.scores),
    ...(cost && { costed: { runs: 1, cost } }),
    ...(cost && attempted && { attempts: { approved: Number(approved), nano_usd: cost.nano_usd } }),
    ...stageTables(run),
    claims: run.claims.reduce(
      (table, { kind, status, count, verified }) => addTo(table, { [keyOf(kind, status)]: { count, verified } }),
      {},
    ),
    findings: occurrences(run.findings),
    bug_severities: occurrences(run.bug_severities),
    issue_categories: occurrences(run.issue_categories),
  };
}

/** Its agents, if it has any, start from another's work. Their rates would not compare with a pipeline's. */
function verifyTally({ status, findings, stages, cost }: RunSummary): Tally {
  const costed = cost && stages.length > 0 ? { runs: 1, cost: costSums(cost) } : EMPTY_TALLY.costed;
  return {
    ...EMPTY_TALLY,
    verifies: { runs: 1, statuses: { [keyOf(status)]: 1 }, findings: occurrences(findings), costed },
  };
}

function legacyTally(chain: RunSummary): Tally {
  const tokens = chain.self_reported_tokens;
  const legacy = {
    runs: 1,
    statuses: { [keyOf(chain.status)]: 1 },
    reworked: Number(neededRework(chain)),
    scores: scoreSums(chain.scores),
    tokens: { runs: Number(tokens !== null), sum: Math.round(tokens ?? 0) },
  };
  return { ...EMPTY_TALLY, legacy };
}

function scoreSums(scores: Partial<RunSummary['scores']>): Tally['scores'] {
  return byScore((name) => {
    const hundredths = Math.round((scores[name] ?? 0) * 100);
    return { of: Number(hundredths > 0), sum: hundredths, squares: hundredths ** 2 };
  });
}

function occurrences(counts: Record<string, number>): SumTable<Occurrences> {
  const present = Object.entries(counts).filter(([, count]) => count > 0);
  return Object.fromEntries(present.map(([name, count]) => [keyOf(name), { count, runs: 1 }]));
}
