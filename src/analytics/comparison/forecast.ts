// What a comparison may cost, from what the same agents have cost in this project.
import { isFinished } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { Plan, Stage } from '../../protocol/plan.ts';
import { rolesOf } from '../../protocol/roles.ts';
import { spendOf } from '../spend.ts';
import { sum } from './statistics.ts';

export interface Range {
  low: number;
  high: number;
}

/** What one stage of a finished run cost, over all its cycles. */
export interface PastStage {
  run: string;
  agent: string;
  model: string;
  usd: number;
}

interface Outlook {
  runs: number;
  /** Without rework, and with every cycle that is allowed. */
  stages: Range;
  /** Null where a stage has no history. */
  usd: Range | null;
}

export interface Forecast extends Outlook {
  arms: (Outlook & { name: string })[];
  /** How many earlier runs the costs rest on. */
  pastRuns: number;
}

export function pastStages(run: Run): PastStage[] {
  if (!isFinished(run.status)) return [];
  return run.plan.stages.flatMap(({ agent, model }, position) => {
    const { usage, cost_incomplete } = spendOf(run.stages.filter((stage) => stage.position === position));
    return cost_incomplete || usage.cost_usd === 0 ? [] : { run: run.id, agent, model, usd: usage.cost_usd };
  });
}

export function forecast(
  arms: readonly { name: string; plan: Plan }[],
  runsEach: number,
  history: readonly PastStage[],
): Forecast {
  const like = (stage: Stage): PastStage[] =>
    history.filter(({ agent, model }) => agent === stage.agent && model === stage.model);
  const costOf = (stage: Stage): Range | null => {
    const costs = like(stage).map(({ usd }) => usd * runsEach);
    return costs.length === 0 ? null : { low: Math.min(...costs), high: Math.max(...costs) };
  };
  const outlooks = arms.map(({ name, plan }) => ({
    name,
    runs: runsEach,
    stages: { low: plan.stages.length * runsEach, high: mostStages(plan) * runsEach },
    usd: totalIfKnown(plan.stages.map(costOf)),
  }));
  const used = arms.filter((_, at) => outlooks[at]?.usd).flatMap(({ plan }) => plan.stages.flatMap(like));
  return {
    arms: outlooks,
    runs: runsEach * arms.length,
    stages: total(outlooks.map(({ stages }) => stages)),
    usd: totalIfKnown(outlooks.map(({ usd }) => usd)),
    pastRuns: new Set(used.map(({ run }) => run)).size,
  };
}

function mostStages({ stages, settings }: Plan): number {
  const developer = rolesOf(stages).lastIndexOf('developer');
  return stages.length + (developer === -1 ? 0 : (stages.length - developer) * settings.maxReworkCycles);
}

function total(ranges: readonly Range[]): Range {
  return { low: sum(ranges.map(({ low }) => low)), high: sum(ranges.map(({ high }) => high)) };
}

function totalIfKnown(ranges: readonly (Range | null)[]): Range | null {
  return ranges.every((range) => range !== null) ? total(ranges) : null;
}
