import { groupBy } from '../support/collections.ts';

export const COMPLEXITIES = ['simple', 'medium', 'complex'] as const;
export type Complexity = (typeof COMPLEXITIES)[number];

/** How one stage has fared on its first pass, with one model, on tasks of one complexity. Costs are sums. */
export interface TrackRecord {
  stage: string;
  model: string;
  complexity: Complexity;
  runs: number;
  /** For a developer, the runs that succeeded with no rework. For others, those that needed no repair. */
  firstPass: number;
  usd: number;
  lowestUsd: number;
  highestUsd: number;
  /** What the other runs went on to cost: their rework, and the whole run where it never succeeded. */
  setbackUsd: number;
}

/** A project's earlier runs. It is frozen into a run at its start, so that the same journal gives the same choices. */
export type History = TrackRecord[];

export function mergeRecords(records: readonly TrackRecord[]): History {
  const groups = groupBy(records, ({ stage, model, complexity }) => JSON.stringify([stage, model, complexity]));
  return [...groups.values()].map((group) => group.reduce(combine));
}

export function combine(a: TrackRecord, b: TrackRecord): TrackRecord {
  return {
    ...a,
    runs: a.runs + b.runs,
    firstPass: a.firstPass + b.firstPass,
    usd: a.usd + b.usd,
    lowestUsd: Math.min(a.lowestUsd, b.lowestUsd),
    highestUsd: Math.max(a.highestUsd, b.highestUsd),
    setbackUsd: a.setbackUsd + b.setbackUsd,
  };
}
