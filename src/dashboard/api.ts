// What the routes under /api/v1 answer. Programs depend on these names: add, but never rename or remove.
// The web app imports this file, so it holds types alone. `GET report?project&since` answers a `Report`.
// Where nothing of a `Cost` is known, its `usage.cost_usd` is sent as null.
// `since` is an age such as `30d`, or a date. Either counts whole days, in UTC.
import type { Report } from '../analytics/report.ts';
import type { RunSummary } from '../analytics/summary.ts';
import type { Claim, Finding } from '../protocol/claims.ts';
import type { ChangeType } from '../protocol/tree.ts';
import type { Controls } from '../views/actions.ts';
import type { Block, Document, Suggestion } from '../views/layout/document.ts';
import type { Account } from '../views/review/account.ts';
import type { Remark } from '../views/review/marks.ts';
import type { DiffPlace } from '../views/review/placing.ts';
import type { HandoffJson } from '../views/run-json.ts';

/** With any status of 400 or more. */
export interface ErrorAnswer {
  error: { code: string; message: string };
}

/** `GET about` */
export interface About {
  mode: 'local' | 'team';
  version: string;
  /** Whether the request has what it takes to read runs: the local dashboard's key, or a team's token. */
  signed_in: boolean;
}

export interface ListedProject {
  /** Stands for it in URLs. */
  id: string;
  name: string;
  /** Its folder, on the local dashboard. */
  path: string | null;
}

/** `GET projects?since` */
export interface ProjectsAnswer {
  projects: (ListedProject & {
    last_run_at: string | null;
    report: Report;
    skipped: SkippedChain[];
    /** How many of its runs are counted under another project, which holds them too. */
    copied_runs?: number;
  })[];
}

/** A chain that could not be read. */
export interface SkippedChain {
  id: string;
  problem: string;
}

export interface ListedRun {
  project: ListedProject;
  /** Stands for the run in URLs. On a team server, two people's runs can have the same `summary.id`. */
  key: string;
  summary: RunSummary;
  /** On a team server, the name of the token that first pushed it. Null where the server did not yet note that. */
  pushed_by?: string | null;
}

/** `GET runs?project&since&status&model&q&limit&offset`, newest first. */
export interface RunsAnswer {
  runs: ListedRun[];
  /** How many match, on all pages. */
  total: number;
}

/** `GET projects/:project/runs/:key`. A team server has only the summary. */
export interface RunAnswer extends ListedRun {
  detail: RunDetail | null;
}

export interface RunDetail {
  /** What the page draws. Its words are for people, and may change. */
  account: Account;
  task: string;
  undone: boolean;
  budget_usd: number | null;
  /** Why it halted where it did. */
  reason: string | null;
  /** Set where no test stands behind the run. */
  unchecked?: string;
  /** What is going on, while it runs. */
  now: { phase: string; detail: string | null; since: string } | null;
  /** What an agent is waiting to be told. */
  questions: string[];
  stages_to_come: { name: string; agent: string; model: string }[];
  timeline: TimelineEntry[];
  handoffs: DetailHandoff[];
  /** Checks, changed files, what was not checked and so on, in the terminal's words. */
  evidence: Document;
  claims: DetailClaim[];
  findings: Pick<Finding, 'code' | 'stage' | 'subject' | 'message' | 'blocking' | 'resolved'>[];
  /** Commands to type in the project's folder. */
  next: Suggestion[];
}

export interface DetailHandoff extends HandoffJson {
  agent: string;
  /** In the terminal's words. */
  readable: Block[];
}

/** One of the lines that the terminal shows as a run goes. */
export interface TimelineEntry {
  at: string;
  /** A heading begins the run, a stage or a rework cycle. The entries after it belong to it. */
  kind: 'heading' | 'good' | 'warn' | 'bad' | 'info';
  text: string;
  notes: string[];
}

export interface DetailClaim
  extends Pick<Claim, 'id' | 'kind' | 'text' | 'stage' | 'status' | 'verified' | 'doubt' | 'tests'> {
  blocking: boolean;
  severity: string | null;
  confidence: string | null;
  location: string | null;
  note: string | null;
}

/** `GET projects/:project/runs/:key/diff` */
export interface DiffAnswer {
  /** Null where the change is not to be had. `why_not` then says why. */
  files: { path: string; binary: boolean; added: number; removed: number; text: string }[] | null;
  why_not: string | null;
}

/** `GET projects/:project/runs/:key/review?of&file&whole`, on the local dashboard alone. */
export interface ReviewAnswer {
  /** Null where the change is not to be had. `why_not` then says why. */
  files: ReviewFile[] | null;
  why_not: string | null;
  /** As in `detail`, but with what only git can tell: an agent's latest edits, and where the change has gone since. */
  facts: Document;
  next: Suggestion[];
  steering: Controls;
  /** The stages and cycles that `of` can name. */
  slices: { key: string; label: string }[];
  /** Worst first. */
  marks: (Remark & { place?: DiffPlace })[];
  /** By a claim's id: its first few tests, and the changed lines that any of its tests ran. Empty with `of`. */
  proofs: Record<string, { tests: DiffPlace[]; ran: DiffPlace[] }>;
}

/** `POST projects/:project/runs/:key/actions`, for the local page alone. With this answer, its comments are in the chain. */
export interface ActionAnswer {
  done: boolean;
  /** What the command printed, such as why it refused. */
  said: string;
}

export interface ReviewFile {
  path: string;
  /** One that is `unchanged` is listed for a mark or a cited test in it. */
  type: ChangeType | 'renamed' | 'unchanged';
  from?: string;
  /** The version that is shown, by which a comment's line is found again. */
  blob?: string;
  /** Set where it changed: "100644 → 100755". */
  mode?: string;
  binary: boolean;
  added: number;
  removed: number;
  /** Its hunks. Null for a file that is large, generated or unchanged, until `file` asks for it. */
  text: string | null;
}
