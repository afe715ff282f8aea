import type { Claim, Finding } from '../protocol/claims.ts';
import type { Activity, Message, Reply } from '../protocol/conversation.ts';
import type { Issue, PullRequest, PullRequestTarget } from '../protocol/github.ts';
import type { GivenChange } from '../protocol/given.ts';
import type { History } from '../protocol/history.ts';
import type { Loss } from '../protocol/kept.ts';
import type { Plan, RunnerName } from '../protocol/plan.ts';
import type { ProcessIdentity } from '../protocol/process.ts';
import type { Attachment, UserNote } from '../protocol/requests.ts';
import type { Budget } from '../protocol/spending.ts';
import type { FileChange, ModeChange, TracedChange, TreeId } from '../protocol/tree.ts';
import type { LeftOut } from '../protocol/trimming.ts';
import type { Reading, Usage } from '../protocol/usage.ts';
import type { NewWorktree } from '../protocol/worktree.ts';
import type { Continuation, HaltStatus, Measured, Reason, Rework, RunCommand, StageResult } from './run.ts';

/** Raised when a release could no longer read what this one writes. */
export const JOURNAL_FORMAT = 1;

/** What `resume` may change in a run's plan, from there on. */
export interface PlanChanges {
  allow?: string[];
  /** For the whole run. */
  budgetUsd?: Budget;
  /** Both by the stage's name. */
  runners?: Record<string, RunnerName>;
  models?: Record<string, string>;
  /** The file for a plan that is made again. */
  output?: string;
}

/** What the user says to a run on `resume`. */
export interface UserInput extends PlanChanges {
  answer?: string;
  approve?: boolean;
  /** For a stage that was handed out. `file` is set where it came from a file inside the project. */
  submission?: { value: object; file?: string };
  /** One more cycle, with a note that may be empty. */
  rework?: string;
  /** With an answer or a note. */
  attachments?: Attachment[];
  /** With rework, all the claims that come from the run's pull request, in place of earlier ones. */
  feedback?: Claim[];
  pullRequest?: PullRequestTarget;
}

/**
 * Events record decisions as well as facts, so that a chain reads the same under a later release whose rules differ.
 * Where one has `claims`, that is the whole ledger. Where one has `findings`, they are the new and changed ones.
 * They are on users' disks, so a field may be added, if it is optional, but never renamed or removed.
 */
export type EventBody = LifeEvent | StageEvent | TreeEvent | DeliveryEvent;

type LifeEvent =
  | {
      type: 'run_started';
      format: number;
      version: string;
      process: ProcessIdentity;
      id: string;
      task: string;
      command: RunCommand;
      plan: Plan;
      history: History;
      /** The tree as the run found it. That is its base, unless `given` names another. */
      base: TreeId;
      given?: GivenChange;
      /** Set where the base was found to have no tests. */
      untested?: boolean;
      /** Set where the base's checks are still running, and have shown enough for money to be spent. */
      besideBase?: boolean;
      worktree?: NewWorktree;
      attachments?: Attachment[];
      issue?: Issue;
      pullRequest?: PullRequestTarget;
      /** Who pays, in a line for each client. */
      payers?: string[];
    }
  /** `lastAliveAt` is when the run's last process was last known to be running. `claim` is what the user's words became. */
  | {
      type: 'run_resumed';
      version?: string;
      process: ProcessIdentity;
      input: UserInput;
      lastAliveAt: string;
      claim?: Claim;
      payers?: string[];
    }
  | { type: 'note_received'; note: UserNote; claim?: Claim }
  | { type: 'rework_started'; rework: Rework }
  | { type: 'run_halted'; status: HaltStatus; reason: Reason | null }
  /** `kept` are the files in which it left changes that were in doubt. */
  | { type: 'run_undone'; recoveryRef: string; kept?: string[] };

/** Each is about the latest stage. */
type StageEvent =
  | { type: 'stage_started'; position: number; model: string; reason?: string; continuation?: Continuation }
  | { type: 'model_changed'; model: string; reason: string }
  | { type: 'message_sent'; message: Message; conversation: string; file: string }
  | Activity
  | { type: 'read_measured'; reading: Reading }
  /** `reported` is the client's total for the conversation; null where it ended without giving one. */
  | { type: 'reply_received'; reply: Reply; reported: Usage | null }
  | { type: 'question_asked'; reason: string; questions: string[] }
  | { type: 'submission_returned'; problems: string[]; findings: Finding[]; file: string }
  | { type: 'stage_finished'; result: StageResult; claims: Claim[]; findings: Finding[] };

type TreeEvent =
  /** `changes` take those tests out. They are made at the next look at the tree, and count as those of `stage`. */
  | {
      type: 'tests_left_out';
      stage: number;
      changes: FileChange[];
      leftOut: LeftOut[];
      staying: string[];
      claims: Claim[];
      findings: Finding[];
    }
  | { type: 'tests_put_back' }
  /** All that the run has displaced so far, of what no snapshot holds. */
  | { type: 'losses_changed'; losses: Loss[] }
  | (Traces & {
      type: 'tree_observed';
      tree: TreeId;
      /** The changes that the stage's tool calls explain, oldest first. */
      edits: FileChange[];
      /** The files whose last change among those may be the user's. */
      shared: string[];
      /** By how many lines of source the agents' work grew. */
      lines?: number;
      /** Set where more is to come: the ids of the calls that this look accounts for. Else it accounts for all. */
      settled?: string[];
      findings: Finding[];
    })
  | (Traces & {
      type: 'tree_measured';
      measured: Measured;
      byproducts: string[];
      claims: Claim[];
      findings: Finding[];
    });

export interface Traces {
  /** The changes that are no agent's work. */
  aside?: TracedChange[];
  /** What the run did to permissions and empty folders. */
  modes?: ModeChange[];
}

/** What becomes of the work of a run in a worktree. */
type DeliveryEvent =
  /** `commit` is null where the branch has nothing of the run's. */
  | { type: 'work_committed'; commit: string | null; leftOut: string[] }
  | { type: 'worktree_removed'; saved: string[] }
  | { type: 'pull_request_changed'; pullRequest: PullRequest };

/** `at` is ISO 8601. */
export type RunEvent = EventBody & { at: string };

export type EventOf<Type extends RunEvent['type']> = Extract<RunEvent, { type: Type }>;
