// A change that exists before a run does, and that the run is to judge.
import type { Check } from './plan.ts';
import type { FileChange, FileRules, TreeId } from './tree.ts';

/** Which change. With nothing set, it is the working tree against where its branch left the default one. */
export interface ChangeRequest {
  /** The change is all since its history and this ref's parted. */
  base?: string;
  /** In place of `base`: a snapshot of this working tree. No commit is then part of the change. */
  baseTree?: TreeId;
  /** A commit to judge, in place of the working tree. */
  commit?: string;
  /** What to call the two ends, where they are given by their ids. */
  names?: { head: string; base?: string };
  /** What its author says that it is for, in place of the commits' messages. Agents get it as data. */
  intent?: string;
  /** As the trailer's value. */
  accept?: string[];
  /** Measure it, although an earlier run has. */
  fresh?: boolean;
}

/** It counts as work to be judged, and is not the agents' to undo. */
export interface GivenChange {
  base: TreeId;
  changes: FileChange[];
  /** What was compared, for people: "feature (2 commits and uncommitted work) against origin/main (1a2b3c4)". */
  compared: string;
  /** Null on a branch with no commit, without git, and for a base that is a snapshot. */
  baseCommit: string | null;
  headCommit: string | null;
  /** The flags that name the same change again, each after a space. */
  again: string;
  intent: string;
  acceptances: Acceptance[];
  isFresh?: boolean;
  /** What the base's config says, where the change edits it. Null checks are detected. */
  baseConfig?: { checks: Check[] | null; files?: FileRules };
}

/** A person's word that a declarable finding is meant. */
export interface Acceptance {
  /** As in `test_changes`. */
  name: string;
  /** Empty where a trailer gave none, and so accepts nothing. */
  reason: string;
  /** "commit 1a2b3c4", or "--accept". */
  by: string;
  /** The files that have been edited since. */
  editedSince: string[];
}

export const ACCEPT_TRAILER = 'NeuralRelay-Accept';

/** "NAME -- REASON". A test's title may have the dashes too, so the last pair counts. */
export function readAcceptance(text: string): Pick<Acceptance, 'name' | 'reason'> | undefined {
  const [, name, reason] = /^(\S.*)\s(?:--|[–—])\s+(\S.*)$/.exec(text.trim()) ?? [];
  return name && reason ? { name: name.trim(), reason } : undefined;
}

/** Anywhere in a message, and indented or not, so that one outlives a squash. */
export function trailersIn(message: string): string[] {
  const trailer = new RegExp(String.raw`^[ \t]*${ACCEPT_TRAILER}[ \t]*:(.*)$`, 'gim');
  return [...message.matchAll(trailer)].map(([, value = '']) => value.trim());
}
