import type { Claim, Finding } from '../protocol/claims.ts';
import type { Denial, Fault, FileRead, Message, Phase, Recovery, ToolCall } from '../protocol/conversation.ts';
import type { MeasurementSummary } from '../protocol/evidence.ts';
import type { Issue, PullRequest } from '../protocol/github.ts';
import type { GivenChange } from '../protocol/given.ts';
import type { Severity, Verdict } from '../protocol/handoffs.ts';
import type { History } from '../protocol/history.ts';
import type { Loss } from '../protocol/kept.ts';
import type { Plan } from '../protocol/plan.ts';
import type { ProcessIdentity } from '../protocol/process.ts';
import type { Attachment, Said } from '../protocol/requests.ts';
import type { KeyContext } from '../protocol/submission.ts';
import type { FileChange, ModeChange, TracedChange, TreeId } from '../protocol/tree.ts';
import type { Trimming } from '../protocol/trimming.ts';
import type { Reading } from '../protocol/usage.ts';
import type { Worktree } from '../protocol/worktree.ts';
import type { Fields } from '../support/loose.ts';
import type { Meter } from './meter.ts';

const HALT_STATUSES = ['approved', 'passed', 'needs_attention', 'paused', 'failed', 'stopped'] as const;
export type HaltStatus = (typeof HALT_STATUSES)[number];

/** No journal says `interrupted`: it is `running` with no live process. */
export const RUN_STATUSES = [...HALT_STATUSES, 'running', 'interrupted'] as const;
export type RunStatus = (typeof RUN_STATUSES)[number];

export type RunCommand = 'start' | 'quick' | 'verify' | 'plan';

export interface Reason {
  code: string;
  message: string;
  /** For a spent quota. */
  resets_at?: string;
  /** What a check printed. Kept apart from the message, which goes into commits. */
  output?: string;
}

/** The code of a pause because the user's git changed the working tree. */
export const TREE_MOVED = 'tree_moved';

/** The state of a run: a fold over its journal. */
export interface Run {
  id: string;
  task: string;
  command: RunCommand;
  plan: Plan;
  history: History;
  status: RunStatus;
  reason: Reason | null;
  process: ProcessIdentity;
  /** The version of NeuralRelay that last drove it, and the one that last measured its tree. */
  version?: string;
  measuredBy?: string;
  startedAt: string;
  /** The time of the latest event. */
  updatedAt: string;
  /** Time spent running, so without pauses. */
  activeMs: number;
  /** What is going on, while the run is running. */
  health: { phase: Phase; detail?: string; since: string };

  /** Null for a run in the user's working tree. */
  worktree: Worktree | null;
  base: TreeId;
  given: GivenChange | null;
  /** The working tree when it was last looked at. */
  tree: TreeId;
  lookedAt: string;
  /** Whether the user has since said to go on with the tree as it is, whatever has become of it. */
  treeApproved: boolean;
  /** The tool calls since then. Null when nothing has happened that calls for another look. */
  unobserved: TimedCall[] | null;
  /** What agents changed, oldest first. `stage` is an index into `stages`. */
  edits: { stage: number; changes: FileChange[] }[];
  /** The ignored files that were removed or overwritten. They are no part of the change. */
  losses: Loss[];
  /** Lines of source that those edits added or removed. Counted only where a stage is routed. */
  changedLines: number;
  /** Every change that was seen, whoever made it; and what the run did to permissions. Both oldest first. */
  trail: TracedChange[];
  modes: ModeChange[];
  /** Files that the checks write. They are nobody's work, unless an agent's edit tool has named them too. */
  byproducts: string[];
  authored: string[];
  /** Whether the project was known, as the run began, to have no tests. */
  untested: boolean;
  /** Whether a first stage that only reads may start before the base is measured. */
  besideBase: boolean;
  baseline: Measured | null;
  /** The file of a given change's measurement, before any agent's work. */
  asGiven: string | null;
  /** The latest measurement, and how many there have been. */
  measured: Measured | null;
  measurements: number;
  /** Whether a command or the user has since had the chance to change what no snapshot holds, such as packages. */
  unseenChanges: boolean;

  /** Every stage begun so far, through all cycles. Only the last can be unfinished. */
  stages: StageRun[];
  claims: Claim[];
  findings: Finding[];
  denials: (Denial & { stage: string })[];
  /** The files that came with the task. */
  attachments: Attachment[];
  /** What the user has told the agents since, oldest first. Every later stage is told too. */
  said: Said[];

  trimming: Trimming;

  /** Its length is the current cycle. */
  reworks: Rework[];
  cycleLimit: number;
  /** The note of a `resume --rework` whose cycle has yet to start. */
  requestedRework: string | null;
  undone: { recoveryRef: string; kept: string[] } | null;

  /** Where the task came from, with `--issue`. */
  issue: Issue | null;
  pullRequest: PullRequest | null;

  /** Set for a chain of NeuralRelay 1.2: it has no journal, nothing in it was verified, and it can only be shown. */
  selfReported?: SelfReport;
}

/** The agents' own word, where a run with a journal has what the engine saw. */
export interface SelfReport {
  status: 'approved' | 'needs_attention' | 'incomplete';
  /** The last handoff with a verdict, which may be any words; empty where there is none. */
  review: Fields;
  verdict: string | null;
  score: number | null;
  tokens: number | null;
  /** By index into `stages`. */
  stageTokens: (number | null)[];
  reworks: { cycle: number; fields: Fields }[];
  /** What is wrong with each file that was left out. */
  unreadable: string[];
}

export interface TimedCall extends ToolCall {
  startedAt: string;
  endedAt?: string;
  /** False for a call that was refused, or an edit that failed. */
  ran: boolean;
  /** For a stage that was handed out: its submission, as JSON. */
  submitted?: string;
}

export interface Measured extends MeasurementSummary {
  /** The whole measurement, from the chain's folder. */
  file: string;
  /** The tree once the checks had written their by-products. The results hold for it too. */
  treeAfter: TreeId;
}

/** One stage of the plan, in one cycle. */
export interface StageRun {
  position: number;
  /** Set where a stage before it was skipped. Its files keep the number that they usually have. */
  afterSkip?: true;
  cycle: number;
  name: string;
  agent: string;
  /** The model asked for, and the id of the one that last answered. */
  model: string;
  servedBy?: string;
  /** The router's choices for it, oldest first. Empty where its model is fixed. */
  routes: { model: string; reason: string }[];
  startedAt: string;
  progress: Progress;
  conversation: string | null;
  /** The repair or answer that the agent has yet to reply to. After a fault it is sent again. */
  unanswered: Message | null;
  /** What the user has said during this stage that the agent has yet to reply to, and how many of those it was sent. */
  news: Said[];
  newsTold: number;
  messages: number;
  /** Repairs and recoveries in all. */
  repairs: number;
  recoveries: { recovery: Recovery; fault: Fault }[];
  /** What counts against the limits. The user's word to go on starts these afresh. */
  allowance: { repairs: number; recoveries: StageRun['recoveries']; agentMs: number };
  /** Time spent running this stage, its checks included. */
  activeMs: number;
  meter: Meter;
  /** The tokens in view at the conversation's first and latest request. Null until there is one. */
  context: { first: number; latest: number; at: string; longCache: boolean } | null;
  /** Set for a stage in rework that could have gone on with its earlier conversation. */
  continuation?: Continuation;
  reads: FileRead[];
  reading: Reading;
  /** The subjects of the `claim_contradicted` findings of its submissions, those that were sent back included. */
  contradicted: string[];
  /** The latest accepted handoff. */
  result: StageResult | null;
}

/** The choice between an earlier conversation and a fresh one, with the estimated cost of the input for each. */
export interface Continuation {
  continues: boolean;
  /** Whether the service should still have that conversation cached. */
  warm: boolean;
  continueUsd: number;
  freshUsd: number;
}

export type Progress =
  | { is: 'due'; message: Message }
  | { is: 'working'; seen?: { submission: unknown } }
  /** A reply in prose is submitted as its text, and found wanting like any other. */
  | { is: 'submitted'; submission: unknown }
  | { is: 'returned'; problems: string[]; file: string }
  /** `overruled` once the user has resumed the run in spite of it. */
  | { is: 'faulted'; fault: Fault; overruled: boolean }
  | { is: 'handed_out'; since: string }
  | { is: 'asking'; reason: string; questions: string[] }
  | { is: 'awaiting_approval' }
  | { is: 'done' };

export interface StageResult {
  /** From the chain's folder. A later cycle takes the name over, and this handoff moves to `superseded/`. */
  file: string;
  /** As stored. */
  handoff: Record<string, unknown>;
  keyContext: KeyContext[];
  /** A developer's, for what it did in this cycle. */
  commitSubject?: string;
  /** The file of the measurement that it was checked against. */
  measurement: string;
  /** Ids of the tests that this stage wrote, in this cycle or an earlier one. */
  ownTests: string[];
  /** `approves` is false for an approval that contradicts itself. */
  review?: { verdict: Verdict | null; score: number | null; approves: boolean };
  needsApproval: boolean;
  /** Set where its `out_of_scope` was given in view of a request, and so replaces all earlier ones. */
  rescoped?: true;
}

export interface Rework {
  cycle: number;
  items: ReworkItem[];
  focus: string;
  /** What the user asked for with `resume --rework`. */
  note?: string;
  /** Set where it is for a new request of the user's. It then does not count against the limit. */
  isAsked?: true;
  verdict: Verdict | null;
  reviewFile: string | null;
}

export interface ReworkItem {
  /** A claim's id, or a finding's key. */
  id: string;
  severity: Severity;
  category: string;
  description: string;
  location: string;
  resolution: string;
}
