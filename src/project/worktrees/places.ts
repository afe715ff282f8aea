// Where runs' worktrees are: PROJECT-HASH/ID/NAME in the user's data folder, with a label beside each.
import { createHash } from 'node:crypto';
import { mkdirSync, readFileSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join, resolve } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import type { FileChange } from '../../protocol/tree.ts';
import { errorMessage, orUndefined, UserError } from '../../support/errors.ts';
import { upwards } from '../../support/folders.ts';
import { oneLine } from '../../support/text.ts';
import { homeOf } from '../copy/places.ts';
import type { GitLocation } from '../git/location.ts';
import { fromRoot } from '../paths.ts';

const LABEL_FILE = 'neuralrelay-worktree.json';
const ELSEWHERE = 'Set NEURALRELAY_WORKTREES to a folder outside the repository that you can write to.';

type Project = Pick<GitLocation, 'treeRoot' | 'prefix'>;

/** What a worktree was given beyond its commit. Paths are from the project's root, and folders end in "/". */
export interface WorktreeExtras {
  carried: string[];
  /** What the set-up command changed. */
  setUp: FileChange[];
  /** What the set-up command and the first checks wrote, ignored or not. */
  generated: string[];
  /** The uncommitted work that was put back when it was made again. */
  restored: string[];
}

/** Nothing without a label is ever removed. */
interface Label {
  /** The user's project, and the run's chain in it. */
  project: string;
  chain: string;
  /** Null until the worktree is ready. One that never got so far holds nobody's work. */
  furnishings: WorktreeExtras | null;
}

function home(): string {
  return resolve(process.env.NEURALRELAY_WORKTREES || homeOf('worktrees'));
}

function nameOf({ treeRoot }: Project): string {
  return basename(treeRoot).replace(/[^\w.-]+/g, '-') || 'project';
}

/** The folder that has one folder for each of the project's worktrees. */
export function worktreesFolder(project: Project): string {
  const hash = createHash('sha256').update(join(project.treeRoot, project.prefix)).digest('hex');
  return join(home(), `${nameOf(project)}-${hash.slice(0, 8)}`);
}

export function worktreePath(project: Project, id: string): string {
  return join(worktreesFolder(project), id, nameOf(project));
}

/** Makes the folder that a new worktree goes into, and returns the worktree's real path. */
export function reservePath(project: Project, id: string): string {
  const path = worktreePath(project, id);
  if (fromRoot(project.treeRoot, path) !== undefined)
    throw new UserError(`Worktrees would go in ${oneLine(home())}, which is inside this repository. ${ELSEWHERE}`);
  try {
    // It will hold copies of files such as .env, out of the shelter of the project's own folder.
    mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  } catch (error) {
    throw new UserError(`Cannot make a worktree in ${oneLine(home())}: ${oneLine(errorMessage(error))}. ${ELSEWHERE}`);
  }
  return join(realpathSync.native(dirname(path)), basename(path));
}

export function writeLabel(path: string, label: Label): void {
  mkdirSync(dirname(path), { recursive: true, mode: 0o700 });
  writeFileAtomic.sync(join(dirname(path), LABEL_FILE), `${JSON.stringify(label)}\n`);
}

export function readLabel(path: string): Label | undefined {
  return orUndefined(() => JSON.parse(readFileSync(join(dirname(path), LABEL_FILE), 'utf8')) as Label);
}

/** When the label was last written, by the clock that the file system stamps files with. */
export function labelledAt(path: string): number {
  return statSync(join(dirname(path), LABEL_FILE)).mtimeMs;
}

/** The user's project, if `folder` is in the worktree of one of its runs. */
export function projectBehind(folder: string): string | undefined {
  return upwards(folder)
    .map((above) => readLabel(above)?.project)
    .find((project) => project !== undefined);
}
