import type { Figures } from './report.ts';

export { percent } from './format.ts';

export interface Recommendation {
  code: string;
  /** The figure, with the number of runs behind it. */
  finding: string;
  advice: string;
  /** The change as YAML for neuralrelay.yaml, where it can be made there. It may have several lines. */
  config: string | null;
  /** In runs. */
  sample: number;
}

export const FEWEST_RUNS = 10;

export function recommend({ rework }: Figures): Recommendation[] {
  if (rework.of < FEWEST_RUNS || rework.count <= rework.of * 0.3) return [];
  const finding = `${rework.count} of ${rework.of} finished runs needed rework.`;
  return [{ code: 'frequent_rework', finding, advice: 'Try smaller tasks.', config: null, sample: rework.of }];
}
