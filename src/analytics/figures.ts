// Figures that carry their sample.
import { byScore, type ScoreName } from './summary.ts';
import { type ScoreSums, usdFrom } from './sums.ts';
import type { OutcomeSums } from './tally.ts';

export interface Rate {
  count: number;
  of: number;
  /** From 0 to 1. Null with nothing to count. */
  rate: number | null;
}

export interface Mean {
  /** Null with nothing to average. */
  mean: number | null;
  of: number;
}

/** How runs ended, over a whole report or in one point of its trend. */
export interface OutcomeFigures {
  /** Measured runs alone. */
  runs: number;
  approved: number;
  /** Of the finished runs that had a review. */
  first_pass_approval: Rate;
  /** Of the finished runs. */
  rework: Rate;
  scores: Record<ScoreName, Mean>;
  /** Of the runs with a review whose whole cost is known: all that they cost, failures included, over those approved. */
  cost_per_approved_usd: number | null;
}

export function outcomeFigures(sums: OutcomeSums): OutcomeFigures {
  const { approved, nano_usd } = sums.attempts;
  return {
    runs: sums.runs,
    approved: sums.approved,
    first_pass_approval: rateOf(sums.first_passes, sums.reviewed),
    rework: rateOf(sums.reworked, sums.finished),
    scores: byScore((name) => meanScore(sums.scores[name])),
    cost_per_approved_usd: approved === 0 ? null : usdFrom(nano_usd / approved),
  };
}

export function rateOf(count: number, of: number): Rate {
  return { count, of, rate: of === 0 ? null : count / of };
}

export function meanOf(sum: number, of: number): Mean {
  return { mean: of === 0 ? null : sum / of, of };
}

export function meanScore({ sum, of }: ScoreSums): Mean {
  return { mean: of === 0 ? null : sum / (100 * of), of };
}
