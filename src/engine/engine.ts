import type { EventBody, RunEvent } from '../chain/events.ts';
import type { Reason, Run } from '../chain/run.ts';
import type { Repository } from '../project/git/repository.ts';
import type { RunnerName } from '../protocol/plan.ts';
import type { Runner } from '../runners/runner.ts';
import type { Keeper } from './kept/keeper.ts';
import type { RunMeasurer } from './run-measurer.ts';

/** What the caller of `startRun` or `resumeRun` supplies. */
export interface EngineOptions {
  runners: Record<RunnerName, Runner>;
  /** An abort stops the run cleanly. */
  signal: AbortSignal;
  /** Called once an event is in the journal, with the state that it led to. */
  onEvent(event: RunEvent, run: Run): void;
  /** Told what is being done to make a worktree ready, which comes before any event. */
  onPreparing?: (doing: string) => void;
  /** A batch's limit on the run's total cost. Unlike a budget it hurries no stage and lowers no model: it only pauses. */
  ceilingUsd?: number;
}

/** What one process has of a run, from its start or resume until it halts. */
export interface RunContext {
  /** The run's chain. */
  folder: string;
  repository: Repository;
  measurer: RunMeasurer;
  keeper: Keeper;
  signal: AbortSignal;
  /** Aborts `signal` as a stop does, and has the run halt as paused. */
  pause: (reason: Reason) => void;
}

/** What the steps work with. */
export interface Engine extends RunContext, Pick<EngineOptions, 'runners' | 'ceilingUsd'> {
  /** The state after the latest event. */
  readonly run: Run;
  /** Appends to the journal. Nothing else changes `run`. */
  record(event: EventBody): void;
  /** Pauses the run if the user's git has changed the tree under it. Call it before the tree is taken as the run's. */
  checkTree(): Promise<void>;
}
