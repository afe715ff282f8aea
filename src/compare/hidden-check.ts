import { mkdirSync, rmSync, writeFileSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { checkEnvironment } from '../evidence/checks/check-environment.ts';
import { execute } from '../evidence/checks/execute.ts';
import { startFault } from '../evidence/checks/start-faults.ts';
import { projectPath } from '../project/paths.ts';
import { expandedSteps, stepsIn } from '../project/shell/steps.ts';
import type { CheckOutcome } from '../protocol/evidence.ts';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { errorMessage } from '../support/errors.ts';
import type { HiddenFile } from './hidden-files.ts';

interface HiddenCheck {
  run: string;
  hidden: readonly HiddenFile[];
  /** The project's root in a worktree that no agent will see again. */
  root: string;
  logFile: string;
  signal: AbortSignal;
}

/** Copies the hidden files in and runs the command. Rejects only when aborted. */
export async function runHiddenCheck(check: HiddenCheck): Promise<{ outcome: CheckOutcome; detail?: string }> {
  const { run, root, logFile, signal } = check;
  try {
    for (const file of check.hidden) place(file, root);
  } catch (error) {
    return { outcome: 'cannot_start', detail: errorMessage(error) };
  }
  const env = checkEnvironment(process.env);
  const execution = await execute({ run, folder: root, env, timeoutMs: DEFAULT_CHECK_TIMEOUT_MS, logFile, signal });
  if (execution.timedOut) return { outcome: 'timed_out' };
  const detail = startFault(execution, [...stepsIn(run), ...expandedSteps(run, root)]);
  if (detail !== undefined) return { outcome: 'cannot_start', detail };
  return { outcome: execution.exitCode === 0 ? 'passed' : 'failed' };
}

function place({ path, content, mode }: HiddenFile, root: string): void {
  const folder = projectPath(root, dirname(path));
  if ('fault' in folder) throw new Error(`${dirname(path)} ${folder.fault}`);
  const file = join(root, path);
  mkdirSync(dirname(file), { recursive: true });
  // Removed first, in case it is a link that leads out of the worktree.
  rmSync(file, { recursive: true, force: true });
  writeFileSync(file, content, { mode });
}
