// A run's plan is frozen at its start. Only what the user gives to `resume` changes it.

import { onRunner, type Plan, RUNNER_TRAITS, type Stage } from '../protocol/plan.ts';
import { budgetSettings } from '../protocol/spending.ts';
import type { PlanChanges } from './events.ts';

export function changedPlan(plan: Plan, changes: PlanChanges): Plan {
  const { allow = [], budgetUsd, runners = {}, models = {}, output } = changes;
  // Maps, because a stage may be called "constructor".
  const [runnerOf, modelOf] = [new Map(Object.entries(runners)), new Map(Object.entries(models))];
  const { settings } = plan;
  return {
    ...plan,
    ...(output !== undefined && { output }),
    stages: plan.stages.map((stage) =>
      onModel(onRunner(stage, runnerOf.get(stage.name) ?? stage.runner), modelOf.get(stage.name)),
    ),
    settings: {
      ...settings,
      allow: [...new Set([...settings.allow, ...allow])],
      ...(budgetUsd !== undefined && budgetSettings(budgetUsd)),
    },
  };
}

/** A model that the user has chosen is no longer the router's to change. */
function onModel(stage: Stage, model: string | undefined): Stage {
  if (model === undefined) return stage;
  const { family } = RUNNER_TRAITS[stage.runner];
  const models = family && stage.models ? { ...stage.models, [family]: model } : stage.models;
  return { ...stage, model, models, routing: 'fixed' };
}
