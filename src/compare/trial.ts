import { cpSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { countedUsd, workOf } from '../chain/queries.ts';
import { chainFolder } from '../chain/store.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { type StartRequest, startRun } from '../engine/start.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import { planFor } from '../pipeline/small-task.ts';
import { openRepository } from '../project/git/repository.ts';
import { findingBlocks } from '../protocol/claims.ts';
import { sum } from '../support/collections.ts';
import {
  type Attempted,
  isWorthChecking,
  measuresOf,
  successOf,
  type Trial,
  type TrialSlot,
} from './analysis/trial.ts';
import { runHiddenCheck } from './hidden-files.ts';
import { runPlainAgent } from './plain-agent.ts';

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
  const kept = join(userRoot, folder);
  const repository = await openRepository(root, { exclude: [] });
  const run =
    arm.kind === 'plain'
      ? await runPlainAgent({ ...engine, task: task.text, plan: arm.plan, repository, kept })
      : await runPipeline({ root, task: task.text, command: arm.kind ?? 'start', plan: arm.plan }, kept, engine);
  const { status, reason, spend, base, work } = run;
  // It is the only copy of the agents' work once the worktree is gone.
  const files = work.map(({ path, after }) => ({ path, version: after }));
  writeFileSync(join(kept, 'change.diff'), await repository.binaryPatch(base, await repository.withFiles(base, files)));

  const measures = { ...run.measures, lines_added: sum((await repository.patch(work)).map(({ added }) => added)) };
  const used = { spend, countedUsd: run.countedUsd, measures };
  const trial = { task: task.name, arm: arm.name, repeat, folder, status, reason, check: null, ...used };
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

async function runPipeline(request: StartRequest, kept: string, engine: EngineOptions): Promise<Attempted> {
  const run = await startRun({ ...request, plan: planFor(request) }, engine);
  const store = { root: request.root, handoffDir: run.plan.settings.handoffDir };
  cpSync(chainFolder(store, run.id), kept, { recursive: true });
  const { status, reason, base, stages, activeMs } = run;
  const isWeakened = run.findings.some((one) => one.code === 'check_changed' && findingBlocks(one) && !one.declaredAs);
  return { status, reason, base, work: workOf(run), isWeakened, ...measuresOf(stages, activeMs, countedUsd(run)) };
}
