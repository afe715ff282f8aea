import type { Prices } from './prices.ts';
import type { FileRules } from './tree.ts';

/** The config of one run, with every default and file resolved. It is frozen into the journal at the start. */
export interface Plan {
  /** Where the pipeline came from, for people: "neuralrelay.yaml", "template tdd-strict", "the built-in default". */
  source: string;
  stages: Stage[];
  settings: Settings;
  /** Null where the config names none, so that they are detected. */
  checks: Check[] | null;
  /** The `handoff-protocol` text, which every stage is given after its own instructions. */
  protocol: string;
  /** The task is to get the tests to pass, so it may start from a base on which none does. */
  mendsTests?: boolean;
  /** The position at which the first cycle begins, where the developer's work is a given change. */
  entry?: number;
  /** The name of the first stage, where the task could do without it. It is not among `stages`. */
  skipped?: string;
  /** For `plan`: the batch file that the run ends by writing, as an absolute path. */
  output?: string;
}

export interface Stage {
  name: string;
  /** Safe as part of a file name. */
  agent: string;
  /** Set where the agent's file is NeuralRelay's own. */
  builtIn?: true;
  /** The agent file's body, then the skills that it names. */
  instructions: string;
  /** An alias in lower case, or a full model id as written. */
  model: string;
  /** What `model` is on each kind of runner, for a stage that is moved to another. */
  models?: Record<ModelFamily, string>;
  /** `adaptive` starts from `model`. `auto` starts from the router's own table. */
  routing: 'fixed' | 'adaptive' | 'auto';
  /** Claude Code's tool names, as the agent file lists them; the six file and shell tools where it lists none. */
  tools: string[];
  /** Uses of those tools that the agent file forbids, such as `Bash(rm:*)`. */
  deniedUses: string[];
  maxTurns: number;
  effort?: string;
  approval: boolean;
  /** Set for the default pipeline's analyst, which a small and clear task skips. */
  unlessSmall?: true;
  runner: RunnerName;
  handoff: HandoffSpec;
}

export const RUNNERS = ['claude', 'session', 'codex', 'external'] as const;
export type RunnerName = (typeof RUNNERS)[number];

export type ModelFamily = 'claude' | 'codex';

export const HANDOFF_TYPES = ['requirements', 'dev_to_test', 'test_to_review', 'review_final', 'note'] as const;
export type HandoffType = (typeof HANDOFF_TYPES)[number];

export type JsonSchema = Record<string, unknown>;

/** `name` is what a custom handoff is stored with as its `handoff_type`. */
export type HandoffSpec = { type: HandoffType } | { type: 'custom'; name: string; schema: JsonSchema };

export const PERMISSION_LEVELS = ['checks', 'sandbox', 'shell'] as const;
export type PermissionLevel = (typeof PERMISSION_LEVELS)[number];

export interface Settings {
  maxReworkCycles: number;
  /** False where `handoff_validation` is other than `strict`: shape problems are then warnings. */
  strictHandoffs: boolean;
  /** Relative to the project's root, with forward slashes, and inside it. */
  handoffDir: string;
  tokenTracking: boolean;
  /** `task` tells a stage nothing of the ones before it, to measure what briefs are worth. */
  briefs: 'full' | 'task';
  permissions: PermissionLevel;
  /** As the user wrote them: a command prefix (`npm install`) or a Claude Code rule (`Bash(make build)`). */
  allow: string[];
  stallTimeoutMs: number;
  stageTimeoutMs: number;
  /** For the whole run. With none it has the default limit, unless it is `unlimited`. */
  budgetUsd: number | null;
  unlimited?: boolean;
  prices: Prices;
  /** A shell command that makes a new worktree ready for the checks. */
  worktreeSetup?: string;
  files?: FileRules;
  /** The time for mutants at each measurement: 0 for none, null for the usual. Unset, the environment may say none. */
  mutantsMs?: number | null;
}

export interface Check {
  name: string;
  /** A shell command. */
  run: string;
  /** Relative to the project's root; "." for the root. */
  cwd: string;
  /** Globs from the project's root. The check is run again only when a file that matches has changed. Empty: any file. */
  paths: string[];
  /** A path or glob, from `cwd`, of the JUnit XML that the command writes. */
  junit?: string;
  /** A path or glob, from `cwd`, of the lcov, Cobertura or Go profile that the command writes. */
  coverage?: string;
  timeoutMs: number;
}

export const DEFAULT_CHECK_TIMEOUT_MS = 20 * 60_000;

/** What differs between the runners, as far as planning a run must know. docs/runners.md has the whole of it. */
interface Traits {
  /** Whose models it runs. Null where the model's name means nothing to it. */
  family: ModelFamily | null;
  /** Where a stage's cost comes from: its client, a price that the user gives, or nowhere. */
  cost: 'client' | 'own_price' | 'unseen';
}

export const RUNNER_TRAITS: Record<RunnerName, Traits> = {
  claude: { family: 'claude', cost: 'client' },
  session: { family: 'claude', cost: 'client' },
  codex: { family: 'codex', cost: 'own_price' },
  external: { family: null, cost: 'unseen' },
};

/** Stands for whichever model the user's Codex is set to. A stage's `served_by` says which that was. */
export const CODEX_DEFAULT = 'codex-default';

/** The stage on another runner, with a model that this runner knows. */
export function onRunner(stage: Stage, runner: RunnerName): Stage {
  const { family } = RUNNER_TRAITS[runner];
  if (runner === stage.runner) return stage;
  return { ...stage, runner, model: (family && stage.models?.[family]) ?? stage.model };
}
