import { sumReadings } from '../protocol/reading.ts';
import { combineUsage, totalTokens } from '../protocol/usage.ts';
import { type Spend, sumSpend } from './spend.ts';
import { type LegacySummary, type RunSummary, SCORES, type ScoreName } from './summary.ts';

export interface Rate {
  count: number;
  of: number;
}

export interface Mean {
  /** Null with nothing to average. */
  mean: number | null;
  of: number;
}

export interface Share {
  name: string;
  runs: number;
  spend: Spend;
}

export interface Costs {
  /** The runs whose usage is shown. */
  runs: number;
  total: Spend;
  /** Dearest first. */
  byStage: Share[];
  byModel: Share[];
  /** All that runs with a review have cost, failures included, over the number approved. */
  perApproved: { spend: Spend; approved: number } | null;
}

interface Tally {
  runs: number;
  byStatus: Record<string, number>;
  scores: Record<ScoreName, Mean>;
}

export interface Report extends Tally {
  /** Of the finished runs that had a review. */
  firstPass: Rate;
  /** Of the finished runs. */
  rework: Rate;
  costs: Costs | null;
  /** Summed by stage. */
  reading: RunSummary['reading'];
  /** Kept apart, because nothing in a 1.2 chain was measured. */
  legacy: (Tally & { reworked: number; selfReportedTokens: number | null }) | null;
}

export function buildReport(runs: readonly RunSummary[], legacy: readonly LegacySummary[]): Report {
  const finished = runs.filter((run) => run.finished);
  const reviewed = finished.filter((run) => run.reviewable);
  const legacyTokens = legacy.flatMap((chain) => chain.selfReportedTokens ?? []);
  return {
    ...tally(runs),
    firstPass: rate(reviewed, (run) => run.status === 'approved' && run.reworkCycles === 0),
    rework: rate(finished, (run) => run.reworkCycles > 0),
    costs: costsOf(runs.filter((run) => run.stages !== null)),
    reading: readingByStage(runs.flatMap((run) => run.reading)),
    legacy:
      legacy.length === 0
        ? null
        : {
            ...tally(legacy),
            reworked: legacy.filter((chain) => chain.reworkCycles > 0).length,
            selfReportedTokens: legacyTokens.length > 0 ? sum(legacyTokens) : null,
          },
  };
}

function tally(summaries: readonly (RunSummary | LegacySummary)[]): Tally {
  const byStatus = new Map<string, number>();
  for (const { status } of summaries) byStatus.set(status, (byStatus.get(status) ?? 0) + 1);
  const means = SCORES.map((name) => [name, mean(summaries.flatMap(({ scores }) => scores[name] ?? []))]);
  return {
    runs: summaries.length,
    byStatus: Object.fromEntries([...byStatus].toSorted(([, a], [, b]) => b - a)),
    scores: Object.fromEntries(means) as Tally['scores'],
  };
}

function readingByStage(stages: RunSummary['reading']): Report['reading'] {
  const names = [...new Set(stages.map(({ name }) => name))];
  return names.map((name) => ({
    name,
    reading: sumReadings(stages.flatMap((stage) => (stage.name === name ? stage.reading : []))),
  }));
}

function costsOf(runs: readonly RunSummary[]): Costs | null {
  if (runs.length === 0) return null;
  const attempts = runs.filter((run) => run.reviewable && run.status !== 'running');
  const approved = attempts.filter((run) => run.status === 'approved').length;
  return {
    runs: runs.length,
    total: totalSpend(runs),
    byStage: shares(runs, 'name'),
    byModel: shares(runs, 'model'),
    perApproved: approved === 0 ? null : { spend: dividedBy(totalSpend(attempts), approved), approved },
  };
}

function totalSpend(runs: readonly RunSummary[]): Spend {
  return sumSpend(runs.flatMap((run) => run.stages ?? []).map(({ spend }) => spend));
}

function dividedBy(spend: Spend, divisor: number): Spend {
  return { ...spend, usage: combineUsage(spend.usage, spend.usage, (amount) => amount / divisor) };
}

function shares(runs: readonly RunSummary[], by: 'name' | 'model'): Share[] {
  const groups = new Map<string, { runs: Set<RunSummary>; spends: Spend[] }>();
  for (const run of runs) {
    for (const stage of (run.stages ?? []).filter(({ spend }) => totalTokens(spend.usage) > 0)) {
      const group = groups.get(stage[by]) ?? { runs: new Set(), spends: [] };
      group.runs.add(run);
      group.spends.push(stage.spend);
      groups.set(stage[by], group);
    }
  }
  return [...groups]
    .map(([name, group]) => ({ name, runs: group.runs.size, spend: sumSpend(group.spends) }))
    .toSorted((a, b) => b.spend.usage.cost_usd - a.spend.usage.cost_usd);
}

function rate(runs: readonly RunSummary[], counts: (run: RunSummary) => boolean): Rate {
  return { count: runs.filter(counts).length, of: runs.length };
}

function mean(values: readonly number[]): Mean {
  return { mean: values.length > 0 ? sum(values) / values.length : null, of: values.length };
}

function sum(values: readonly number[]): number {
  return values.reduce((total, value) => total + value, 0);
}
