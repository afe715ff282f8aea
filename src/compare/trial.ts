import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { chainFolder } from '../chain/store.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { startRun } from '../engine/start.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { openRepository } from '../project/git/repository.ts';
import { isWorthChecking, measureRun, successOf, type Trial, type TrialSlot } from './analysis/trial.ts';
import { runHiddenCheck } from './hidden-files.ts';

interface Places {
  /** The project's root, in the trial's worktree and in the user's tree. */
  root: string;
  userRoot: string;
  /** What is kept of the trial goes here, from `userRoot`. */
  folder: string;
}

/** Runs one task under one arm, keeps its chain and diff, and only then brings in the hidden check. */
export async function runTrial(
  { task, arm, repeat }: TrialSlot,
  { root, userRoot, folder }: Places,
  engine: EngineOptions,
): Promise<Trial> {
  const run = await startRun({ root, task: task.text, command: 'start', plan: arm.plan }, engine);
  const kept = join(userRoot, folder);
  cpSync(chainFolder({ root, handoffDir: arm.plan.settings.handoffDir }, run.id), kept, { recursive: true });
  writeFileSync(join(kept, 'change.diff'), await diffOf(run, root));

  const { status, reason } = run;
  const trial = { task: task.name, arm: arm.name, repeat, folder, status, reason, check: null, ...measureRun(run) };
  if (task.check === undefined || !isWorthChecking(run)) return { ...trial, success: successOf(run, null) };
  const { signal } = engine;
  try {
    const logFile = join(kept, 'check.log');
    const { outcome } = await runHiddenCheck({ run: task.check, hidden: task.hidden, root, logFile, signal });
    return { ...trial, check: outcome, success: successOf(run, outcome) };
  } catch (error) {
    if (!signal.aborted) throw error;
    return { ...trial, reason: STOPPED, success: null };
  }
}

/** The agents' work, as a patch that `git apply` takes. It is the only copy once the worktree is gone. */
async function diffOf(run: Run, root: string): Promise<Buffer> {
  const repository = await openRepository(root, { exclude: [] });
  const files = workOf(run).map(({ path, after }) => ({ path, version: after }));
  const result = await repository.withFiles(run.base, files);
  return repository.binaryPatch(run.base, result);
}
