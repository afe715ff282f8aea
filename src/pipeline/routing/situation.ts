// From a run's state to what the router and the budget need to know.

import { meterUsage } from '../../chain/meter.ts';
import { countedUsd, handoffsOf, isFinished, isOfTestsIn, roleOf, runUsage } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import type { TrackRecord } from '../../protocol/history.ts';
import { RUNNER_TRAITS } from '../../protocol/plan.ts';
import { roleAt, rolesOf, stageAt } from '../../protocol/roles.ts';
import { sum } from '../../support/collections.ts';
import { difficultyNow, difficultyOfTask } from './difficulty.ts';
import { type Estimate, estimateStage, sumEstimates } from './estimate.ts';
import { type Choice, route } from './router.ts';

export function remainingUsd(run: Run): number | null {
  const { budgetUsd } = run.plan.settings;
  return budgetUsd === null ? null : budgetUsd - countedUsd(run);
}

/** The models for the stages from `position` to the end of the current cycle. */
export function routeFrom(run: Run, position: number): Choice[] {
  const { stages, settings } = run.plan;
  const earlier = run.stages.filter((stage) => stage.cycle < run.reworks.length);
  const choices = route({
    history: run.history,
    // An external stage costs the run nothing, whatever model it names.
    stages: stages.slice(position).map(({ name, model, routing, runner }, offset) => ({
      name,
      role: roleAt(stages, position + offset),
      ...(runner === 'external' ? { model: '', routing: 'fixed' as const } : { model, routing }),
      before: earlier.findLast((stage) => stage.position === position + offset)?.model,
    })),
    prices: settings.prices,
    difficulty: difficultyNow(run),
    remainingUsd: remainingUsd(run),
  });
  return choices.map((choice, at) => ({ ...choice, model: choice.model || stageAt(stages, position + at).model }));
}

/** What a finished run adds to the project's history. One whose stages were told the task alone is another product. */
export function recordsOf(run: Run): TrackRecord[] {
  if (!isFinished(run.status) || run.plan.settings.briefs === 'task') return [];
  const { complexity } = difficultyOfTask(run);
  // A cycle that the user asked of a run that had succeeded is new work, and no failure of the first pass.
  const failedCycles = run.reworks
    .filter(({ note, items }) => note === undefined || items.length > 0)
    .map(({ cycle }) => cycle);
  const reworked = run.stages.filter(({ cycle }) => failedCycles.includes(cycle));
  const reworkUsd = sum(reworked.map(({ meter }) => meterUsage(meter).cost_usd));
  const succeeded = run.status !== 'needs_attention';
  const setbackUsd = reworkUsd + (succeeded ? 0 : runUsage(run).cost_usd);
  const measured = run.stages.filter(({ cycle, meter }) => cycle === 0 && meterUsage(meter).cost_usd > 0);
  return measured.map((stage) => {
    const usd = meterUsage(stage.meter).cost_usd;
    const develops = roleOf(run, stage) === 'developer';
    const model = stage.routes[0]?.model ?? stage.model;
    const passed = model === stage.model && (develops ? succeeded && failedCycles.length === 0 : stage.repairs === 0);
    return {
      stage: stage.name,
      model,
      complexity,
      runs: 1,
      firstPass: Number(passed),
      usd,
      lowestUsd: usd,
      highestUsd: usd,
      setbackUsd: develops ? setbackUsd : 0,
    };
  });
}

/** What `quick` would cost, where the analyst found the task so slight that it would have done. */
export function quickWouldCost(run: Run): Estimate | undefined {
  const analysis = handoffsOf(run, 'requirements').at(-1);
  const files = analysis?.affected_modules?.filter((path) => !isOfTestsIn(run, path)) ?? [];
  const trivial =
    files.length === 1 &&
    (analysis?.acceptance_criteria?.length ?? 0) <= 3 &&
    difficultyNow(run).complexity === 'simple';
  const { stages, settings } = run.plan;
  const roles = rolesOf(stages);
  // The estimate is for sonnet.
  if (stages.some(({ runner }) => RUNNER_TRAITS[runner].family === 'codex')) return undefined;
  if (!trivial || !roles.includes('developer') || run.reworks.length > 0) return undefined;
  const basis = { history: run.history, prices: settings.prices };
  return sumEstimates(
    (['developer', 'tester'] as const).map((role) =>
      estimateStage(basis, { name: stages[roles.indexOf(role)]?.name ?? '', role }, 'sonnet', 'simple'),
    ),
  );
}
