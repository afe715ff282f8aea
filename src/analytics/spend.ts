import { isEstimated, meterUsage } from '../chain/meter.ts';
import type { StageRun } from '../chain/run.ts';
import { sumUsage, totalTokens } from '../protocol/usage.ts';
import type { Cost } from './summary.ts';

export function spendOf(stages: readonly StageRun[]): Cost {
  return sumSpend(
    stages.map(({ meter }) => ({
      usage: meterUsage(meter),
      cost_estimated: isEstimated(meter),
      cost_incomplete: [meter.reported, meter.streamed, meter.unreported, meter.lost].some(
        (part) => totalTokens(part) > 0 && part.cost_usd === 0,
      ),
    })),
  );
}

export function sumSpend(spends: readonly Cost[]): Cost {
  return {
    usage: sumUsage(spends.map(({ usage }) => usage)),
    cost_estimated: spends.some(({ cost_estimated }) => cost_estimated),
    cost_incomplete: spends.some(({ cost_incomplete }) => cost_incomplete),
  };
}
