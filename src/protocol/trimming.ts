import type { Claim } from './claims.ts';
import type { FileChange } from './tree.ts';

/** Some of a tester's tests, which the engine took out of the change. */
export interface LeftOut {
  as: 'reproductions' | 'surplus';
  tests: string[];
  /** The patch that puts them back, from the chain's folder. */
  file: string;
}

export interface Trimming {
  leftOut: LeftOut[];
  /** Ids of the tests that could not be taken out. */
  staying: string[];
  /** How many stages had begun at the last look for tests to leave out. */
  stagesSeen: number;
  /** Edits that are decided, and not yet seen in the tree. They count as those of `stage`, an index. */
  unwritten: { stage: number; changes: FileChange[] } | null;
  /** What it takes to go back on the last of it, until the run has gone on. `blockers` were there before. */
  latest: { stage: number; changes: FileChange[]; leftOut: LeftOut[]; claims: Claim[]; blockers: string[] } | null;
}

export const UNTRIMMED: Trimming = { leftOut: [], staying: [], stagesSeen: 0, unwritten: null, latest: null };
