import { rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STOP_FILE } from '../chain/layout.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { checkRunners } from '../engine/start.ts';
import type { Plan } from '../protocol/plan.ts';
import { payersOf } from '../runners/installed.ts';
import { UserError } from '../support/errors.ts';
import { type LoopOptions, runLoop } from './loop.ts';
import { type Batch, type BatchRequest, openBatch } from './open.ts';
import { wantsJob } from './planning/tasks.ts';
import { type BatchVerdict, batchVerdict } from './planning/verdict.ts';
import { prepareBatch, type RequestMaker } from './prepare.ts';
import { batchPlace, findState, isBeingRun, lockBatch, moveState } from './state-file.ts';
import { reviewSteps } from './steps.ts';

const STOP_POLL_MS = 100;
const STOP_PATIENCE_MS = 60_000;

export interface BatchOptions extends LoopOptions, Pick<EngineOptions, 'runners'> {
  makeRequest: RequestMaker;
  onWarning: (warning: string) => void;
  /** Called once, when all is checked and before anything is spent. */
  onReady?: (batch: Batch) => void;
}

export type JudgedBatch = Batch & BatchVerdict;

/** Starts a batch or goes on with it, until no task can move. A UserError means that nothing was spent. */
export async function runBatch(request: BatchRequest, options: BatchOptions): Promise<JudgedBatch> {
  const { store, list } = request;
  const place = batchPlace(store.root, list.file);
  const lock = lockBatch(store.root, place);
  try {
    rmSync(join(place.folder, STOP_FILE), { force: true });
    const found = findState(store.root, list);
    if (found.folder !== place.folder) moveState(store.root, found, place);
    const batch = await openBatch(request);
    // The lock has seen to it that no earlier launch is still under way.
    for (const { record } of batch.tasks) record.launch = null;
    const warnings = await prepareBatch(batch, request, options.makeRequest, options.signal);
    await checkClients(batch, options);
    warnings.forEach(options.onWarning);
    if (batch.tasks.some(wantsJob)) options.onReady?.(batch);
    return { ...batch, ...(await runLoop(batch, options)) };
  } finally {
    lock.release();
  }
}

/** Once for the whole batch, so that its workers need not. */
async function checkClients({ tasks }: Batch, options: BatchOptions): Promise<void> {
  const plans = tasks.flatMap((task) => task.request?.plan ?? (wantsJob(task) ? (task.run?.plan ?? []) : []));
  const needs = ({ stages, settings }: Plan): string =>
    [settings.permissions, ...new Set(stages.map(({ runner }) => runner))].join();
  for (const plan of new Map(plans.map((one) => [needs(one), one])).values()) await checkRunners(plan, options);
  new Set(plans.flatMap((plan) => payersOf(plan, options.runners))).forEach((payer) => options.onWarning(payer));
}

/** The batch as it stands, whether or not a process is running it. */
export async function inspectBatch(request: BatchRequest): Promise<JudgedBatch> {
  const running = isBeingRun(findState(request.store.root, request.list));
  const batch = await openBatch(request);
  await reviewSteps(batch);
  if (!running) return { ...batch, ...batchVerdict(batch) };
  // A task that is still being set up has no journal to say so.
  for (const task of batch.tasks) if (task.record.launch && !task.run) task.job = { ceilingUsd: undefined };
  return { ...batch, status: 'running', reason: null };
}

/** Returns once no process is running the batch. */
export async function stopBatch({ store, list }: BatchRequest): Promise<void> {
  const place = findState(store.root, list);
  for (const end = Date.now() + STOP_PATIENCE_MS; isBeingRun(place); await sleep(STOP_POLL_MS)) {
    if (Date.now() > end) throw new UserError('The batch was asked to stop, and has yet to. Look again with --status.');
    // Again and again, because a process that is just starting clears the file as an old one.
    writeFileSync(join(place.folder, STOP_FILE), '');
  }
}
