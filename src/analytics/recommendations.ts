import { costAdvice } from './advice/costs.ts';
import { outcomeAdvice } from './advice/outcomes.ts';
import { trustAdvice } from './advice/trust.ts';
import type { ReportFigures } from './report.ts';

export interface Recommendation {
  code: string;
  /** The figure, with the number of runs behind it. */
  finding: string;
  advice: string;
  /** The line of neuralrelay.yaml that makes the change, where there is one. The advice says where it goes. */
  config: string | null;
  /** In runs. */
  sample: number;
}

/** With fewer runs than this, one odd task would decide the advice. */
export const FEWEST_RUNS = 10;

export function recommend(figures: ReportFigures): Recommendation[] {
  const all = [...outcomeAdvice(figures), ...costAdvice(figures), ...trustAdvice(figures)];
  return all.filter((one) => one !== undefined).filter(({ sample }) => sample >= FEWEST_RUNS);
}
