import { readBudgetFlag } from '../../config/money.ts';
import { loadPlan } from '../../config/plan.ts';
import { findProjectRoot } from '../../config/project-root.ts';
import { readTask } from '../../config/task.ts';
import { previewRun } from '../../engine/preview.ts';
import type { PermissionLevel, RunnerName } from '../../protocol/plan.ts';
import { type DrivingFlags, driveFromCli } from '../driving/drive.ts';
import { print, printJson } from '../output.ts';
import { previewJson, previewText } from '../views/preview.ts';

interface StartFlags extends DrivingFlags {
  taskFile?: string;
  pipeline?: string;
  runner?: RunnerName;
  permissions?: PermissionLevel;
  dryRun?: boolean;
}

export async function start(command: 'start' | 'quick', words: string[], flags: StartFlags): Promise<number> {
  const cwd = process.cwd();
  const root = findProjectRoot(cwd);
  const loaded = loadPlan({
    root,
    cwd,
    pipeline: flags.pipeline,
    quick: command === 'quick',
    permissions: flags.permissions,
    budgetUsd: flags.budget === undefined ? undefined : readBudgetFlag(flags.budget),
  });
  const plan = {
    ...loaded,
    stages: loaded.stages.map((stage) => ({ ...stage, runner: flags.runner ?? stage.runner })),
  };
  const request = { root, command, plan, task: await readTask({ words, taskFile: flags.taskFile, cwd }) };
  if (!flags.dryRun) return driveFromCli({ start: request }, flags);

  const preview = previewRun(request);
  if (flags.json) printJson(previewJson(request, preview));
  else print(previewText(request, preview));
  return 0;
}
