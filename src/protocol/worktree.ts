/** Asks for a run on a branch of its own, in a folder of its own. */
export interface WorktreeRequest {
  /** Whether the user's uncommitted work goes along, as the branch's first commit. */
  includeUncommitted?: boolean;
  /** Where to start, if not at the user's HEAD. Uncommitted work can go along only from there. */
  commit?: string;
  after?: EarlierStep[];
}

/** A task of a batch whose result a run starts from, directly or through another. */
export interface EarlierStep {
  key: string;
  run: string;
  commit: string;
  /** One line, for the agents. */
  summary: string;
}

/** What a worktree starts from. */
export interface StartingPoint {
  /** The branch is the user's at the time, and null where their HEAD was detached or did not have the commit. */
  from: { commit: string; branch: string | null; after?: EarlierStep[] };
  /** How many files of the user's differed from that commit, and whether the run has those versions. */
  uncommitted: { files: number; included: boolean };
}

/** A run's worktree, as it was made. */
export interface NewWorktree extends StartingPoint {
  /** Git's root in the worktree, and the project's. Both are absolute, and the same whenever it is made again. */
  path: string;
  root: string;
  branch: string;
  /** Where the branch began: `from.commit`, or the commit of uncommitted work on top of it. */
  firstCommit: string;
  /** What was brought over from the user's tree and is never committed, from the project's root. Folders end in "/". */
  carried: string[];
  /** What the set-up command and the first checks wrote, in the same form. */
  generated: string[];
}

export interface Worktree extends NewWorktree {
  /** The latest commit of the run's work. Null until the run has finished with a change. */
  commit: string | null;
  /** How many batches of `Run.edits` that commit accounts for. */
  committedEdits: number;
  /** Edits that were in the folder at that time, and that the commit does not have. */
  leftOut: string[];
  /** Set while the folder is gone by our doing. `saved` are the files in it that only a ref has now. */
  removed: { saved: string[] } | null;
}

export function branchOf(id: string): string {
  return `neuralrelay/${id}`;
}
