import { isEstimated, meterUsage, unpricedUsage } from '../chain/meter.ts';
import type { Run, StageRun } from '../chain/run.ts';
import { sumUsage, totalTokens } from '../protocol/usage.ts';
import type { Cost } from './summary.ts';

export function spendOf(stages: readonly Pick<StageRun, 'meter'>[]): Cost {
  return sumSpend(
    stages.map(({ meter }) => ({
      usage: meterUsage(meter),
      cost_estimated: isEstimated(meter),
      cost_incomplete: totalTokens(unpricedUsage(meter)) > 0,
    })),
  );
}

/** As `spendOf`, but a stage that was handed out counts as one whose cost is not known. */
export function wholeSpend({ plan, stages }: Run): Cost {
  const spend = spendOf(stages);
  const isUnseen = stages.some(({ position }) => plan.stages[position]?.runner === 'external');
  return { ...spend, cost_incomplete: spend.cost_incomplete || isUnseen };
}

export function sumSpend(spends: readonly Cost[]): Cost {
  return {
    usage: sumUsage(spends.map(({ usage }) => usage)),
    cost_estimated: spends.some(({ cost_estimated }) => cost_estimated),
    cost_incomplete: spends.some(({ cost_incomplete }) => cost_incomplete),
  };
}
