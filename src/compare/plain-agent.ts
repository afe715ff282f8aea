// A trial of the `plain` arm. The agent hears nothing from us; its tree is measured only to score it as the others are.
import { mkdirSync } from 'node:fs';
import { tmpdir } from 'node:os';
import { join } from 'node:path';
import { spendOf } from '../analytics/spend.ts';
import { EMPTY_METER, withProcessEnded, withStreamed } from '../chain/meter.ts';
import type { Reason } from '../chain/run.ts';
import type { EngineOptions } from '../engine/engine.ts';
import { policyFor } from '../engine/policy.ts';
import { Measurer } from '../evidence/measurer.ts';
import { STOPPED } from '../pipeline/reasons.ts';
import type { Repository } from '../project/git/repository.ts';
import type { FindingCode } from '../protocol/evidence.ts';
import { DEFAULT_CHECK_TIMEOUT_MS, type Plan } from '../protocol/plan.ts';
import { standInCost } from '../protocol/prices.ts';
import { stageAt } from '../protocol/roles.ts';
import { budgetOf, limitUsd } from '../protocol/spending.ts';
import { PLAIN_CONDUCT } from '../runners/claude/plain.ts';
import { claudeRunner } from '../runners/claude/runner.ts';
import { sendMonitored } from '../runners/monitor.ts';
import type { AgentRequest } from '../runners/runner.ts';
import { withTemporaryFolder } from '../support/folders.ts';
import { stopwatch } from '../support/stopwatch.ts';
import { type Attempted, measuresOf } from './analysis/trial.ts';

/** The rest of what blocks a run is for a developer to declare or explain, which this agent is never asked to do. */
const RED: FindingCode[] = ['test_newly_failing', 'test_did_not_load', 'check_failed', 'check_changed'];

interface Job extends Pick<EngineOptions, 'signal' | 'ceilingUsd'> {
  task: string;
  plan: Plan;
  repository: Repository;
  /** Where its transcript and the logs of its checks go. */
  kept: string;
}

export function runPlainAgent(job: Job): Promise<Attempted> {
  const { plan, repository, kept, signal } = job;
  mkdirSync(kept, { recursive: true });
  return withTemporaryFolder(join(tmpdir(), 'neuralrelay-'), async (cacheFolder) => {
    const options = { repository, signal, cacheFolder, logFolder: kept, onCheck: (): void => {} };
    const measurer = new Measurer({ ...options, checks: plan.checks, fileRules: plan.settings.files, mutantsMs: 0 });
    const unlessStopped = (error: unknown): undefined => {
      if (!signal.aborted) throw error;
    };
    const base = await repository.baseSnapshot();
    const earlier = await measurer.measureBase(base).catch(unlessStopped);
    // What the checks have just written is not the agent's work.
    const start = await repository.snapshot();
    const { reason, used } = await letWork(job);
    const tree = await repository.snapshot();
    const work = await repository.changes(start, tree);
    const measured =
      earlier && (await measurer.measure({ tree, work, earlier: [earlier], whole: true }).catch(unlessStopped));

    const red = measured?.observations.filter(({ code, blocking }) => blocking && RED.includes(code)) ?? [];
    const done = { ...used, base, work, isWeakened: red.some(({ code }) => code === 'check_changed') };
    if (signal.aborted) return { ...done, status: 'stopped', reason: STOPPED };
    if (reason) return { ...done, status: /budget|quota/.test(reason.code) ? 'paused' : 'failed', reason };
    if (red[0] === undefined) return { ...done, status: 'passed', reason: null };
    return { ...done, status: 'needs_attention', reason: { code: red[0].code, message: red[0].message } };
  });
}

async function letWork(job: Job): Promise<{ reason: Reason | null; used: ReturnType<typeof measuresOf> }> {
  const { plan, repository, signal, ceilingUsd = Number.POSITIVE_INFINITY } = job;
  const { stallTimeoutMs: stallMs, stageTimeoutMs: stageMs, prices } = plan.settings;
  const { root } = repository;
  const stage = stageAt(plan.stages, 0);
  const ownUsd = limitUsd(budgetOf(plan.settings));
  const maxUsd = Math.min(ownUsd, ceilingUsd);
  const request: AgentRequest = {
    stage: 'plain',
    instructionsFile: '',
    schema: {},
    handoffSchema: {},
    maxTurns: Number.POSITIVE_INFINITY,
    conversation: { id: '', isNew: true },
    commandTimeout: { usualMs: DEFAULT_CHECK_TIMEOUT_MS, maxMs: DEFAULT_CHECK_TIMEOUT_MS },
    message: job.task,
    model: stage.model,
    maxUsd: Number.isFinite(maxUsd) ? maxUsd : undefined,
    prices,
    root,
    policy: { ...policyFor(plan, stage, root), writes: true, deniedUses: [] },
    transcriptFile: join(job.kept, 'transcript.jsonl'),
  };
  let meter = EMPTY_METER;
  let bytes = 0;
  const elapsedMs = stopwatch();
  const { reply, reported } = await sendMonitored(claudeRunner(process.env, root, PLAIN_CONDUCT), request, {
    limits: { stallMs, stageMs, remainingMs: stageMs, commandMs: request.commandTimeout.maxMs },
    onActivity(activity) {
      if (activity.type === 'tokens_billed') meter = withStreamed(meter, activity.usage, activity.newRequest);
    },
    onRead(text) {
      bytes += Buffer.byteLength(text);
    },
    beforeWrite: async () => {},
    signal,
  });
  const stages = [{ meter: withProcessEnded(meter, reported), reading: { bytes } }];
  const { usage } = spendOf(stages);
  const used = measuresOf(stages, Math.round(elapsedMs()), usage.cost_usd || standInCost(usage));
  if (reply.kind !== 'fault') return { used, reason: null };
  const { kind, message, resetsAt } = reply.fault;
  const code = kind === 'budget' && ceilingUsd < ownUsd ? 'batch_budget' : kind;
  return { used, reason: { code, message, resets_at: resetsAt } };
}
