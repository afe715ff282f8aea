import { isEstimated, meterUsage } from '../chain/meter.ts';
import type { StageRun } from '../chain/run.ts';
import { sumUsage, totalTokens, type Usage } from '../protocol/usage.ts';

/** Usage, with how far its cost can be trusted. */
export interface Spend {
  usage: Usage;
  /** Part of the cost is our estimate rather than the client's figure. */
  estimated: boolean;
  /** Some of the tokens have no known price, so the cost is only a floor. */
  unpriced: boolean;
}

export function spendOf(stages: readonly StageRun[]): Spend {
  return sumSpend(
    stages.map(({ meter }) => ({
      usage: meterUsage(meter),
      estimated: isEstimated(meter),
      unpriced: [meter.reported, meter.streamed, meter.unreported, meter.lost].some(
        (part) => totalTokens(part) > 0 && part.cost_usd === 0,
      ),
    })),
  );
}

export function sumSpend(spends: readonly Spend[]): Spend {
  return {
    usage: sumUsage(spends.map(({ usage }) => usage)),
    estimated: spends.some(({ estimated }) => estimated),
    unpriced: spends.some(({ unpriced }) => unpriced),
  };
}
