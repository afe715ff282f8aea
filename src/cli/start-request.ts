import { changedPlan } from '../chain/plan-changes.ts';
import { filesToAttach, unreadableText } from '../config/attachments.ts';
import { readNote, readTask, type Typed } from '../config/input.ts';
import { readModelFlag, stagesFor } from '../config/model.ts';
import { readBudgetFlag } from '../config/money.ts';
import { loadPlan, type PlanFlags } from '../config/plan.ts';
import { findProjectRoot } from '../config/project-root.ts';
import type { StartRequest } from '../engine/start.ts';
import { planFor } from '../pipeline/small-task.ts';
import type { Plan } from '../protocol/plan.ts';
import { UserError } from '../support/errors.ts';
import { warn } from './output.ts';

/** The flags of `start` and `quick` that say what the run is to be. */
export interface RequestFlags extends PlanFlags {
  taskFile?: string;
  attach?: string[];
  model?: string;
  budget?: string;
  worktree?: boolean;
  includeUncommitted?: boolean;
  issue?: string;
  pr?: boolean;
  base?: string;
  fixTests?: boolean;
}

/** Reads the config and the task. Paths among the flags are taken from `cwd`. Nothing is started or spent. */
export async function startRequest(
  { command, words, cwd }: { command: StartRequest['command']; words: string[]; cwd: string },
  flags: RequestFlags,
): Promise<StartRequest> {
  refuseLoneBase(flags);
  const root = findProjectRoot(cwd);
  const budgetUsd = readBudgetFlag(flags.budget);
  const configured = loadPlan({ ...flags, root, cwd, quick: command === 'quick', budgetUsd });
  const plan = flags.model === undefined ? configured : withModel(configured, readModelFlag(flags.model));
  const worktree = flags.worktree || flags.pr ? { includeUncommitted: flags.includeUncommitted } : undefined;
  const task = await taskOf(root, { words, taskFile: flags.taskFile, cwd }, flags);
  const text = task.issue ? (task.issue.note ?? '') : task.task;
  const { attach, unreadable } = filesToAttach({ flags: flags.attach, text, cwd, root });
  unreadable.map(unreadableText).forEach(warn);
  const { fixTests } = flags;
  const request = { root, command, plan: planFor({ plan, ...task }), worktree, fixTests, attach, ...task };
  if (!worktree || !flags.pr) return request;
  const { refusePrivateIssue, targetForNewRun, tipOfBase } = await import('../github/target.ts');
  const from = { ...worktree, commit: flags.base === undefined ? undefined : await tipOfBase(root, flags.base) };
  const pullRequest = await targetForNewRun({ root, handoffDir: plan.settings.handoffDir }, from, flags.base);
  await refusePrivateIssue({ cwd: root }, pullRequest, task.issue);
  return { ...request, worktree: from, pullRequest };
}

function withModel(plan: Plan, model: string): Plan {
  const models = Object.fromEntries(stagesFor(model, plan.stages).map(({ name }) => [name, model]));
  return changedPlan(plan, { models });
}

/** It does not imply `--pr`, since nothing is pushed without that flag. */
export function refuseLoneBase({ pr, base }: Pick<RequestFlags, 'pr' | 'base'>): void {
  if (base !== undefined && !pr) throw new UserError('--base names the branch that a pull request goes to. Add --pr.');
}

async function taskOf(
  root: string,
  given: Typed,
  { issue }: RequestFlags,
): Promise<Pick<StartRequest, 'task' | 'issue'>> {
  if (issue === undefined) return { task: await readTask(given) };
  // Loaded only here, since it brings a Markdown parser.
  const { issueTask } = await import('../github/issue-task.ts');
  return issueTask(root, issue, await readNote(given));
}
