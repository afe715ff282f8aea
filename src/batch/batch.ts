import { existsSync, rmSync, writeFileSync } from 'node:fs';
import { join } from 'node:path';
import { setTimeout as sleep } from 'node:timers/promises';
import { STOP_FILE } from '../chain/layout.ts';
import type { ChainStore } from '../chain/store.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { checkRunners } from '../engine/start.ts';
import { cautionsOf } from '../pipeline/cautions.ts';
import { findStartingPoint, isOwnConfig } from '../project/worktrees/starting-point.ts';
import type { Plan } from '../protocol/plan.ts';
import { UserError } from '../support/errors.ts';
import { listSome, oneLine } from '../support/text.ts';
import { BatchLoop, type LoopOptions } from './loop.ts';
import { type Batch, type BatchRequest, openBatch, stateOf } from './open.ts';
import { wantsJob } from './planning/tasks.ts';
import { type BatchVerdict, batchVerdict } from './planning/verdict.ts';
import { aimPullRequests, estimatesFor, type RequestMaker, type Requests, requestsFor } from './requests.ts';
import { findState, isBeingRun, lockBatch, moveState, placeOf, writeState } from './state-file.ts';

const STOP_POLL_MS = 100;
const STOP_PATIENCE_MS = 60_000;

export interface BatchOptions extends LoopOptions, Pick<EngineOptions, 'runners' | 'signal'> {
  makeRequest: RequestMaker;
  onWarning: (warning: string) => void;
}

export type JudgedBatch = Batch & BatchVerdict;

/** Starts a batch or goes on with it, until no task can move. A UserError means that nothing was spent. */
export async function runBatch(request: BatchRequest, options: BatchOptions): Promise<JudgedBatch> {
  const { store, list } = request;
  const place = placeOf(store.root, list.file);
  const lock = lockBatch(store.root, place);
  const stopFile = join(place.folder, STOP_FILE);
  try {
    rmSync(stopFile, { force: true });
    const found = findState(store.root, list);
    if (found.folder !== place.folder) moveState(store.root, found, place);
    const { batch, tracker } = await openBatch(request);
    // The lock has seen to it that no earlier launch is still under way.
    for (const task of batch.tasks) task.record = { ...task.record, launch: null };
    const { requests, warnings } = await prepare(batch, request, options.makeRequest, options.signal);
    await checkClients(batch, requests, options);
    warnings.forEach(options.onWarning);

    const isStopping = (): boolean => options.signal.aborted || existsSync(stopFile);
    const estimateUsd = batch.budgetUsd === null ? 0 : usualEstimate(requests);
    const context = { store, batch, tracker, requests, estimateUsd, save: saver(place.folder, batch), isStopping };
    return { ...batch, ...(await new BatchLoop(context, options).run()) };
  } finally {
    lock.release();
  }
}

/** All that can be checked of the tasks without starting one. */
async function prepare(
  batch: Batch,
  request: BatchRequest,
  makeRequest: RequestMaker,
  signal?: AbortSignal,
): Promise<{ requests: Requests; warnings: string[] }> {
  const requests = await requestsFor(batch, request.list.entries, makeRequest, signal);
  const leftBehind = requests.size > 0 ? await uncommittedWarning(batch, request.store) : [];
  await aimPullRequests(batch, request);
  const cautions = [...requests.values()].flatMap(({ plan }) => cautionsOf(plan, batch.budgetUsd !== null));
  return { requests, warnings: [...request.list.warnings, ...leftBehind, ...new Set(cautions)] };
}

/** Throws where the project cannot have worktrees. */
async function uncommittedWarning({ file, commit }: Batch, { root, handoffDir }: ChainStore): Promise<string[]> {
  const { paths } = await findStartingPoint(root, handoffDir, { commit });
  const work = paths.filter((path) => !isOwnConfig(path) && !`/${path}`.endsWith(`/${file}`));
  if (work.length === 0) return [];
  return [
    `Tasks start from commit ${commit.slice(0, 7)}, without your uncommitted work: ${oneLine(listSome(work, 3))}`,
  ];
}

/** Once for the whole batch, so that its workers need not. */
async function checkClients({ tasks }: Batch, requests: Requests, options: BatchOptions): Promise<void> {
  const plans = tasks.filter(wantsJob).flatMap((task) => task.run?.plan ?? requests.get(task)?.plan ?? []);
  const needs = ({ stages, settings }: Plan): string =>
    [settings.permissions, ...new Set(stages.map(({ runner }) => runner))].join();
  for (const plan of new Map(plans.map((one) => [needs(one), one])).values()) await checkRunners(plan, options);
}

function usualEstimate(requests: Requests): number {
  const known = [...estimatesFor(requests).values()].flatMap((estimate) => estimate?.usualUsd ?? []);
  return known.reduce((mean, usd) => mean + usd / known.length, 0);
}

function saver(folder: string, batch: Batch): () => void {
  let saved = '';
  return () => {
    const state = stateOf(batch);
    if (JSON.stringify(state) === saved) return;
    writeState(folder, state);
    saved = JSON.stringify(state);
  };
}

export interface BatchPreview {
  batch: Batch;
  requests: Requests;
  warnings: string[];
  estimates: ReturnType<typeof estimatesFor>;
}

/** What running the batch would start. Runs nothing, and leaves the batch as it is. */
export async function previewBatch(request: BatchRequest, makeRequest: RequestMaker): Promise<BatchPreview> {
  const { batch } = await openBatch(request);
  const { requests, warnings } = await prepare(batch, request, makeRequest);
  return { batch, requests, warnings, estimates: estimatesFor(requests) };
}

/** The batch as it stands, whether or not a process is running it. */
export async function inspectBatch(request: BatchRequest): Promise<JudgedBatch> {
  const running = isBeingRun(findState(request.store.root, request.list));
  const { batch } = await openBatch(request);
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
