// What differs between the runners, as far as planning a run must know. docs/runners.md has the whole of it.
import type { ModelFamily, RunnerName, Stage } from './plan.ts';

interface Traits {
  /** Whose models it runs. Null where the model's name means nothing to it. */
  family: ModelFamily | null;
  /** Where a stage's cost comes from: its client, a price that the user gives, or nowhere. */
  cost: 'client' | 'own_price' | 'unseen';
}

export const RUNNER_TRAITS: Record<RunnerName, Traits> = {
  claude: { family: 'claude', cost: 'client' },
  session: { family: 'claude', cost: 'client' },
  codex: { family: 'codex', cost: 'own_price' },
  external: { family: null, cost: 'unseen' },
};

/** Stands for whichever model the user's Codex is set to. A stage's `served_by` says which that was. */
export const CODEX_DEFAULT = 'codex-default';

/** The stage on another runner, with a model that this runner knows. */
export function onRunner(stage: Stage, runner: RunnerName): Stage {
  const { family } = RUNNER_TRAITS[runner];
  if (runner === stage.runner) return stage;
  return { ...stage, runner, model: (family && stage.models?.[family]) ?? stage.model };
}
