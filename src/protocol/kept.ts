// What becomes of the files that no snapshot holds, such as those that git ignores.

/** A file, link or folder at one moment. */
export interface KeptVersion {
  /** As the system gives it: the type and the permissions. */
  mode: number;
  /** Names the content. Empty for a folder, and null for a file that cannot be read. */
  hash: string | null;
}

/** `unknown` may be the user, or a program of theirs. */
export type Culprit = 'agent' | 'checks' | 'unknown';

/** What one turn did to one path, which is from git's root. Null is "nothing there". */
export interface KeptChange {
  path: string;
  before: KeptVersion | null;
  after: KeptVersion | null;
  by: Culprit;
  /** Nothing of the user's went: a log grew, or the run rewrote what it had made. */
  harmless: boolean;
  /** Set where the file came to be in this run, and is still as the run or its checks had it. */
  made?: 'surely' | 'perhaps';
  /** The file without which this one is of no use, as a journal is without its database. */
  anchor?: string;
}

/** A path, from git's root, at which the user no longer has what they had. */
export interface LostFile {
  path: string;
  /** What they had, and the turn that it was kept by. */
  before: KeptVersion;
  turn: number;
  stage: string;
  /** What the last turn to change it left. */
  after: KeptVersion | null;
  by: Culprit;
  anchor?: string;
}

/** Files in one folder that met the same fate, as the user is told. Paths are from the project's root. */
export interface Loss {
  /** The first few files, the folder that has them all, and how many there are. */
  paths: string[];
  folder: string;
  files: number;
  change: 'removed' | 'overwritten';
  by: Culprit;
  stage: string;
  /** The folder that has them as they were, under their own paths. Null for an empty folder, or files that could not be read. */
  earlier: string | null;
}

const TYPE = 0o170000;

export function isPlainFile({ mode }: Pick<KeptVersion, 'mode'>): boolean {
  return (mode & TYPE) === 0o100000;
}

export function isDirectory({ mode }: Pick<KeptVersion, 'mode'>): boolean {
  return (mode & TYPE) === 0o040000;
}

export function isLink({ mode }: Pick<KeptVersion, 'mode'>): boolean {
  return (mode & TYPE) === 0o120000;
}

export function isSameKept(a: KeptVersion | null, b: KeptVersion | null): boolean {
  return a?.hash === b?.hash && a?.mode === b?.mode;
}
