import { isEstimated, meterUsage } from '../chain/meter.ts';
import type { StageRun } from '../chain/run.ts';
import { sumUsage, totalTokens, type Usage } from '../protocol/usage.ts';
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

/** For programs. Where none of the tokens has a known price the cost is null, since 0 would say that they were free. */
export function usageJson({ usage, cost_incomplete }: Cost): Omit<Usage, 'cost_usd'> & { cost_usd: number | null } {
  return { ...usage, cost_usd: cost_incomplete && usage.cost_usd === 0 ? null : usage.cost_usd };
}
