import type { Run, StageRun } from '../chain/run.ts';
import type { Message } from '../protocol/conversation.ts';
import { DEFAULT_CHECK_TIMEOUT_MS } from '../protocol/plan.ts';
import { stageAt } from '../protocol/roles.ts';

const MINUTE = 60_000;
/** Enough to submit, and to correct a slip in the submission. */
const WRAP_UP_TURNS = 3;

export interface Allowance {
  maxTurns: number;
  timeMs: number;
  commandTimeout: { usualMs: number; maxMs: number };
}

/** How many turns and how much time an agent gets for one message. */
export function allowanceFor(run: Run, stage: StageRun, message: Message): Allowance {
  const { stageTimeoutMs } = run.plan.settings;
  const checks = run.measured?.checks ?? [];
  const maxMs = Math.max(DEFAULT_CHECK_TIMEOUT_MS, ...checks.map(({ check }) => check.timeoutMs));
  // A server started in the foreground is cut off soon, and the project's own slow suite is not.
  const usualMs = Math.min(maxMs, Math.max(2 * MINUTE, ...checks.map(({ durationMs }) => Math.ceil(3 * durationMs))));
  // A stage that has run out of time still needs some, to hand off and to repair that handoff.
  const timeMs = Math.max(stageTimeoutMs - stage.allowance.agentMs, Math.min(stageTimeoutMs, 5 * MINUTE));
  const maxTurns = message.kind === 'wrap_up' ? WRAP_UP_TURNS : stageAt(run.plan.stages, stage.position).maxTurns;
  return { maxTurns, timeMs, commandTimeout: { usualMs, maxMs } };
}
