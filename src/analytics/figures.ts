// Figures that carry their sample.
import type { ScoreSums } from './sums.ts';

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

export function rateOf(count: number, of: number): Rate {
  return { count, of, rate: of === 0 ? null : count / of };
}

export function meanOf(sum: number, of: number): Mean {
  return { mean: of === 0 ? null : sum / of, of };
}

export function meanScore({ sum, of }: ScoreSums): Mean {
  return { mean: of === 0 ? null : sum / (100 * of), of };
}
