import { readBudgetFlag } from '../config/money.ts';
import { loadPlan, type PlanFlags } from '../config/plan.ts';
import { findProjectRoot } from '../config/project-root.ts';
import type { StartRequest } from '../engine/start.ts';
import type { ChangeRequest } from '../protocol/given.ts';

export interface VerifyOptions extends ChangeRequest, PlanFlags {
  cwd: string;
  /** The user's own words on what the change is for. */
  task?: string;
  /** False for none. Else the config decides. */
  mutants?: boolean;
  review?: boolean;
  fix?: boolean;
  budget?: string;
}

/** Reads the config. Nothing is started: give it to `performJob` or `startRun`. */
export function verifyRequest(options: VerifyOptions): StartRequest {
  const { cwd, task = '', review = false, fix = false } = options;
  const { base, baseTree, commit, names, intent, accept, fresh } = options;
  const root = findProjectRoot(cwd);
  const plan = loadPlan({ ...options, root, budgetUsd: readBudgetFlag(options.budget), verify: { review, fix } });
  if (options.mutants === false) plan.settings.mutantsMs = 0;
  // Agents need the commit on disk, and the user's tree is not the place.
  const worktree = commit !== undefined && plan.stages.length > 0 ? { commit } : undefined;
  const change = { base, baseTree, commit, names, intent, accept, fresh };
  return { root, task, command: 'verify', plan, worktree, change };
}
