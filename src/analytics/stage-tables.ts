// The part of a tally that comes from a run's stages.
import { RUNNER_TRAITS } from '../protocol/plan.ts';
import { totalTokens } from '../protocol/usage.ts';
import { groupBy } from '../support/collections.ts';
import type { Beliefs, Confidence, ReadingSummary, RunSummary, StageSummary } from './summary.ts';
import { isFullyPriced, neededRework } from './summary.ts';
import { addTo, type CostSums, costSums, keyOf, NO_COST, type Share, type SumTable } from './sums.ts';

export interface AgentSums {
  runs: number;
  /** Those with usage shown. */
  costed: Share;
  /** Times that it was set to work, in any cycle. */
  stages: number;
  duration_ms: number;
  /** First cycles of finished runs, and those that went well. */
  first_tries: number;
  first_passes: number;
  repairs: number;
  claims_checked: number;
  claims_contradicted: number;
  beliefs: Record<Confidence, Beliefs>;
}

/** Finished, fully priced runs in which a developer began with one model. */
export interface TrialSums {
  runs: number;
  first_passes: number;
  stage_nano_usd: number;
  run_nano_usd: number;
}

export interface StageTables {
  stages: SumTable<Share>;
  models: SumTable<Share>;
  /** By agent, model, role and family of client, then the first model of a stage that was escalated. */
  agents: SumTable<AgentSums>;
  /** By stage, model, pipeline with its family of client, and complexity. */
  trials: SumTable<TrialSums>;
  reading: SumTable<ReadingSummary & { runs: number }>;
}

export function stageTables(run: RunSummary): StageTables {
  const billed = run.stages.filter(isBilled);
  const watched = run.stages.filter(({ reading }) => reading !== null);
  // A stage that was stopped before any model answered says nothing of one.
  const worked = run.stages.filter((stage) => stage.finished || stage.reading !== null);
  return {
    stages: tableOf(billed, ({ name }) => keyOf(name), shareOf),
    models: tableOf(billed, ({ model }) => keyOf(model), shareOf),
    agents: tableOf(worked, agentKey, (stages) => agentSums(run, stages)),
    trials: trialsOf(run),
    reading: tableOf(watched, ({ name }) => keyOf(name), readingOf),
  };
}

function tableOf<Row>(
  stages: readonly StageSummary[],
  keyFor: (stage: StageSummary) => string,
  rowFor: (stages: StageSummary[]) => Row,
): SumTable<Row> {
  return Object.fromEntries([...groupBy(stages, keyFor)].map(([key, group]) => [key, rowFor(group)]));
}

/** A stage that changed model has a row of its own, so that neither model answers for the other. */
function agentKey({ agent, model, role, runner, asked_model, escalated }: StageSummary): string {
  return keyOf(agent, model, role, familyOf(runner), ...(escalated ? [asked_model] : []));
}

/** Empty for a stage that was handed out, and for a runner of a later release. */
function familyOf(runner: string): string {
  return Object.entries(RUNNER_TRAITS).find(([name]) => name === runner)?.[1].family ?? '';
}

function isBilled({ cost }: StageSummary): boolean {
  return cost !== null && totalTokens(cost.usage) > 0;
}

function shareOf(stages: readonly StageSummary[]): Share {
  return { runs: Number(stages.some(isBilled)), cost: costOf(stages) };
}

function costOf(stages: readonly StageSummary[]): CostSums {
  return stages.reduce((total, { cost }) => (cost ? addTo(total, costSums(cost)) : total), { ...NO_COST });
}

function readingOf(stages: readonly StageSummary[]): ReadingSummary & { runs: number } {
  const total = (part: keyof ReadingSummary): number => sumOf(stages, ({ reading }) => reading?.[part] ?? 0);
  return { runs: 1, bytes: total('bytes'), in_brief: total('in_brief'), read_earlier: total('read_earlier') };
}

function agentSums(run: RunSummary, stages: readonly StageSummary[]): AgentSums {
  const firstTries = stages.filter(({ cycle }) => run.finished && cycle === 0);
  return {
    runs: 1,
    costed: shareOf(stages),
    stages: stages.length,
    duration_ms: sumOf(stages, (stage) => stage.duration_ms),
    first_tries: firstTries.length,
    first_passes: firstTries.filter((stage) => passedFirst(run, stage)).length,
    repairs: sumOf(stages, (stage) => stage.repairs),
    claims_checked: sumOf(stages, (stage) => stage.claims_checked),
    claims_contradicted: sumOf(stages, (stage) => stage.claims_contradicted),
    beliefs: stages.reduce((total, { beliefs }) => addTo(total, beliefs), {} as AgentSums['beliefs']),
  };
}

/** As the router counts it: a developer's run succeeds with no rework, and any other stage needs no repair. */
function passedFirst(run: RunSummary, stage: StageSummary): boolean {
  if (stage.role !== 'developer') return stage.repairs === 0;
  return !stage.escalated && (run.status === 'approved' || run.status === 'passed') && !neededRework(run);
}

/** Only a developer's work is judged by later stages. A tester or reviewer that misses faults would look better. */
function trialsOf(run: RunSummary): SumTable<TrialSums> {
  if (!run.finished || run.cost === null || !isFullyPriced(run)) return {};
  const runCost = costSums(run.cost).nano_usd;
  const developers = run.stages.filter((stage) => stage.role === 'developer' && stage.cycle === 0 && isBilled(stage));
  return tableOf(
    developers,
    ({ name, asked_model, runner }) =>
      keyOf(name, asked_model, `${familyOf(runner)} ${run.command} ${run.pipeline}`, run.complexity ?? ''),
    (stages) => ({
      runs: 1,
      first_passes: Number(stages.every((stage) => passedFirst(run, stage))),
      stage_nano_usd: costOf(stages).nano_usd,
      run_nano_usd: runCost,
    }),
  );
}

function sumOf(stages: readonly StageSummary[], amount: (stage: StageSummary) => number): number {
  return stages.reduce((total, stage) => total + Math.round(amount(stage)), 0);
}
