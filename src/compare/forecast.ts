// How large a comparison is, and what it may cost by the estimates that `start --dry-run` gives.

import { previewRun } from '../engine/preview.ts';
import { type Estimate, sumEstimates } from '../pipeline/routing/estimate.ts';
import { planFor } from '../pipeline/small-task.ts';
import type { Plan } from '../protocol/plan.ts';
import { rolesOf } from '../protocol/roles.ts';
import { sum } from '../support/collections.ts';
import type { Comparison } from './compare-file.ts';

export interface Outlook {
  runs: number;
  /** Without rework, and with every cycle that is allowed. */
  stages: { low: number; high: number };
  /** Without rework. Undefined where a model has no known price. */
  estimate: Estimate | undefined;
}

export interface Forecast extends Outlook {
  arms: (Outlook & { name: string })[];
}

export function forecast({ root, arms, tasks, repeats }: Comparison): Forecast {
  const outlooks = arms.map(({ name, plan, kind }) => {
    const runs = tasks.length * repeats;
    const command = kind === 'quick' ? kind : 'start';
    const round = tasks.flatMap(
      ({ text }) => previewRun({ root, task: text, command, plan: planFor({ plan, task: text }) }).stages,
    );
    const estimate = sumEstimates(round.map(({ choice }) => choice.estimate));
    const stages = { low: repeats * round.length, high: runs * mostStages(plan) };
    return { name, runs, stages, estimate: sumEstimates(Array.from({ length: repeats }, () => estimate)) };
  });
  const sumOf = (part: (outlook: Outlook) => number): number => sum(outlooks.map(part));
  return {
    runs: sumOf(({ runs }) => runs),
    stages: { low: sumOf(({ stages }) => stages.low), high: sumOf(({ stages }) => stages.high) },
    estimate: sumEstimates(outlooks.map(({ estimate }) => estimate)),
    arms: outlooks,
  };
}

function mostStages({ stages, settings }: Plan): number {
  const developer = rolesOf(stages).lastIndexOf('developer');
  return stages.length + (developer === -1 ? 0 : (stages.length - developer) * settings.maxReworkCycles);
}
