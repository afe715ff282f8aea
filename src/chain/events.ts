import type { Claim, Finding } from '../protocol/claims.ts';
import type { Activity, Message, Reply } from '../protocol/conversation.ts';
import type { Issue, PullRequest, PullRequestTarget } from '../protocol/github.ts';
import type { History } from '../protocol/history.ts';
import type { Plan, RunnerName } from '../protocol/plan.ts';
import type { ProcessIdentity } from '../protocol/process.ts';
import type { Reading } from '../protocol/reading.ts';
import type { FileChange, TreeId } from '../protocol/tree.ts';
import type { Usage } from '../protocol/usage.ts';
import type { NewWorktree } from '../protocol/worktree.ts';
import type { Continuation, HaltStatus, Measured, Reason, Rework, StageResult } from './run.ts';

/** Raised when a release could no longer read what this one writes. */
export const JOURNAL_FORMAT = 1;

/** What the user says to a run on `resume`. */
export interface UserInput {
  answer?: string;
  approve?: boolean;
  allow?: string[];
  /** The new budget of the whole run. */
  budgetUsd?: number;
  /** By name, the stages that have another runner from here on. */
  runners?: Record<string, RunnerName>;
  /** One more cycle, with a note that may be empty. */
  rework?: string;
  /** From `--pr`. */
  pullRequest?: PullRequestTarget;
  /** For a stage that was handed out. `file` is set where it came from a file inside the project. */
  submission?: { value: object; file?: string };
}

/**
 * Events record decisions as well as facts, so that a chain reads the same under a later release whose rules differ.
 * Where one has `claims`, that is the whole ledger. Where one has `findings`, they are the new and changed ones.
 */
export type EventBody =
  | {
      type: 'run_started';
      format: number;
      id: string;
      task: string;
      command: 'start' | 'quick';
      plan: Plan;
      history: History;
      base: TreeId;
      process: ProcessIdentity;
      version: string;
      worktree?: NewWorktree;
      issue?: Issue;
      pullRequest?: PullRequestTarget;
    }
  /** `lastAliveAt` is when the run's last process was last known to be running. */
  | { type: 'run_resumed'; process: ProcessIdentity; input: UserInput; lastAliveAt: string }
  | { type: 'run_halted'; status: HaltStatus; reason: Reason | null }
  | { type: 'run_undone'; recoveryRef: string }
  /** `commit` is null where the branch has nothing of the run's. */
  | { type: 'work_committed'; commit: string | null; leftOut: string[] }
  | { type: 'worktree_removed'; saved: string[] }
  | { type: 'pull_request_changed'; pullRequest: PullRequest }
  /** `edits` are the changes that the stage's tool calls explain. `lines` is how many of source they changed. */
  | { type: 'tree_observed'; tree: TreeId; edits: FileChange[]; shared: string[]; lines?: number; findings: Finding[] }
  | { type: 'tree_measured'; measured: Measured; byproducts: string[]; claims: Claim[]; findings: Finding[] }
  | { type: 'stage_started'; position: number; model: string; reason?: string; continuation?: Continuation }
  | { type: 'model_changed'; model: string; reason: string }
  | { type: 'message_sent'; message: Message; conversation: string; file: string }
  | Activity
  | { type: 'read_measured'; reading: Reading }
  /** `reported` is the client's total for the conversation; null where it ended without giving one. */
  | { type: 'reply_received'; reply: Reply; reported: Usage | null }
  | { type: 'question_asked'; reason: string; questions: string[] }
  | { type: 'submission_returned'; problems: string[]; findings: Finding[]; file: string }
  | { type: 'stage_finished'; result: StageResult; claims: Claim[]; findings: Finding[] }
  | { type: 'rework_started'; rework: Rework };

/** `at` is ISO 8601. */
export type RunEvent = EventBody & { at: string };

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
