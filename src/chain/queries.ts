// Questions that the pipeline, the briefs and the views all ask of a run.

import { isOfTests, kindOf } from '../project/files.ts';
import type { Handoff } from '../protocol/handoffs.ts';
import type { HandoffType } from '../protocol/plan.ts';
import type { Planned } from '../protocol/planned.ts';
import { estimateCost, standInCost } from '../protocol/prices.ts';
import { type Role, roleAt, rolesOf } from '../protocol/roles.ts';
import { type FileChange, type FileKind, netChanges } from '../protocol/tree.ts';
import { sumUsage, type Usage } from '../protocol/usage.ts';
import { sum, unique } from '../support/collections.ts';
import { listOf } from '../support/loose.ts';
import { meterUsage, unpricedUsage } from './meter.ts';
import type { Rework, Run, RunStatus, StageResult, StageRun } from './run.ts';

export function currentStage(run: Run): StageRun {
  const stage = run.stages.at(-1);
  if (stage === undefined) throw new Error('No stage has started.');
  return stage;
}

export function roleOf(run: Run, stage: StageRun): Role {
  return roleAt(run.plan.stages, stage.position);
}

/** With `briefs: task`, a stage hears nothing of the others until rework gives it items to act on. */
export function isToldTaskAlone(run: Run, stage: StageRun): boolean {
  return run.plan.settings.briefs === 'task' && stage.cycle === 0;
}

/** Whether it is in rework, and had a turn before that. With `verify --fix` the first cycle may have no stages. */
export function judgedBefore(run: Run, { position, cycle }: StageRun): boolean {
  return run.stages.some((other) => other.position === position && other.cycle < cycle);
}

/** What the latest stage waits to be told. Empty where it has asked nothing. */
export function questionOf({ stages }: Run): string {
  const progress = stages.at(-1)?.progress;
  return progress?.is === 'asking' ? [progress.reason, ...progress.questions].join(' ') : '';
}

/** The latest cycle that the user began with `resume --rework`. The run may have added its own after it. */
export function usersRework({ reworks }: Run): Rework | undefined {
  return reworks.findLast(({ note }) => note !== undefined);
}

export function hasUntoldNews({ news, newsTold }: StageRun): boolean {
  return news.length > newsTold;
}

/** For a run as `inspectRun` gives it. */
export function hasWaitingNote({ said }: Run): boolean {
  return said.some(({ waiting }) => waiting);
}

export function isFinished(status: RunStatus): boolean {
  return status === 'approved' || status === 'passed' || status === 'needs_attention';
}

export function runUsage(run: Run): Usage {
  return sumUsage(run.stages.map((stage) => meterUsage(stage.meter)));
}

/** What counts against a limit: the run's cost, and a stand-in for that of tokens with no known price. Never a cost to show. */
export function countedUsd(run: Run): number {
  const unpriced = run.stages.map(({ meter, model, servedBy = model }) => {
    const tokens = unpricedUsage(meter);
    return estimateCost(servedBy, tokens, run.plan.settings.prices) ?? standInCost(tokens);
  });
  return runUsage(run).cost_usd + sum(unpriced);
}

/** What agents changed, batch by batch and oldest first; or what the stages that `made` picks did. */
export function editsOf(run: Run, made: (stage: StageRun) => boolean = () => true): FileChange[][] {
  const picked = new Set(run.stages.flatMap((stage, index) => (made(stage) ? [index] : [])));
  const nobodys = new Set(run.byproducts.filter((path) => !run.authored.includes(path)));
  return run.edits
    .filter((edit) => picked.has(edit.stage))
    .map((edit) => edit.changes.filter((change) => !nobodys.has(change.path)));
}

/** The net effect of `editsOf`. For all stages, that is what `undo` takes back. */
export function workOf(run: Run, made?: (stage: StageRun) => boolean): FileChange[] {
  return netChanges(editsOf(run, made).flat());
}

/** All that differs from the base and is to be judged: the change that the run was given, and the agents' work. */
export function changeOf(run: Run): FileChange[] {
  return netChanges([...(run.given?.changes ?? []), ...workOf(run)]);
}

/** What the last measurement found a file to be; else what the config or its path says. */
export function kindIn({ plan, measured }: Run, path: string): FileKind {
  const kinds = measured?.kinds ?? {};
  return (Object.hasOwn(kinds, path) ? kinds[path] : undefined) ?? kindOf(path, { rules: plan.settings.files });
}

export function isOfTestsIn(run: Run, path: string): boolean {
  return isOfTests(kindIn(run, path));
}

/** For each stage of the plan that has one, the latest cycle's handoff, in pipeline order. */
export function latestResults(run: Run): (StageRun & { result: StageResult })[] {
  const finished = run.stages.filter((stage): stage is StageRun & { result: StageResult } => stage.result !== null);
  return [...new Map(finished.map((stage) => [stage.position, stage])).values()];
}

type FieldsOf<Type extends HandoffType> = Extract<Handoff, { type: Type }>['fields'];

/** The latest handoffs of one type, in pipeline order. */
export function handoffsOf<Type extends HandoffType>(run: Run, type: Type): FieldsOf<Type>[] {
  return latestResults(run)
    .filter((stage) => run.plan.stages[stage.position]?.handoff.type === type)
    .map((stage) => stage.result.handoff as FieldsOf<Type>);
}

/** The review that decides the run. One that comes before the last developer has not seen the change. */
export function finalReview(run: Run): StageResult | undefined {
  const lastDeveloper = rolesOf(run.plan.stages).lastIndexOf('developer');
  return latestResults(run).findLast((stage) => stage.position > lastDeveloper && stage.result.review)?.result;
}

/** The steps that a run of `plan` has come to. */
export function plannedBy({ command, stages }: Run): Planned | undefined {
  return command === 'plan' ? (stages.at(-1)?.result?.handoff as Planned | undefined) : undefined;
}

/** A `verify` with no agents. It judges one snapshot in a copy, and has nothing more to do with the working tree. */
export function onlyMeasures({ plan, command }: Pick<Run, 'plan' | 'command'>): boolean {
  return command === 'verify' && plan.stages.length === 0;
}

/** A `verify` in which no agent has worked, whether or not it has any. */
export function isMereVerify({ command, stages }: { command: string | null; stages: readonly unknown[] }): boolean {
  return command === 'verify' && stages.length === 0;
}

/** What the analyst or the developer chose not to do, as each last said it. */
export function leftOutOfScope(run: Run): string[] {
  const from = run.stages.findLastIndex(({ result }) => result?.rescoped);
  const given = run.stages.filter(({ result }, at) => at >= from && result?.handoff.out_of_scope !== undefined);
  const latest = new Map(given.map(({ position, result }) => [position, listOf(result?.handoff.out_of_scope)]));
  return unique([...latest.values()].flat().map(String));
}
