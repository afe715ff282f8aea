// Finds what is on disk, in no snapshot, and not to be had again. Paths are from git's root.
import { readdirSync, realpathSync, type Stats } from 'node:fs';
import { join } from 'node:path';
import { isDirectory, isLink, isPlainFile } from '../../protocol/kept.ts';
import type { FileRules, TreeId } from '../../protocol/tree.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { orUndefined } from '../../support/errors.ts';
import { pauses } from '../../support/pauses.ts';
import { isBehindLink, OWN_FOLDER } from '../git/left-out.ts';
import { diskPath, entryAt, foldersAbove, isCovered, namesAt, toProjectPath, toTreePath } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { unseenAt } from '../git/unseen.ts';
import { fromRoot } from '../paths.ts';
import { rebuildableIn } from '../rebuildable.ts';

/** More files and folders than this are not kept, so a walk need not go on. */
export const MOST_KEPT_FILES = 250_000;
const WEIGHED_IN_HASTE = 2000;
const SAMPLE = 3;
/** The files of a folder that has one of these make sense only together: a linked worktree, or a database. */
const ANCHORS = ['.git', 'PG_VERSION', 'ibdata1', 'WiredTiger'];
const SQLITE_COMPANION = /-(wal|shm|journal)$/;

export interface Surveyed extends Pick<Stats, 'mode' | 'size' | 'ino' | 'mtimeMs' | 'ctimeMs'> {
  path: string;
  /** As in `KeptChange`. */
  anchor?: string;
}

export interface Survey {
  found: Surveyed[];
  /** When it began, in epoch milliseconds. */
  takenAt: number;
  /** An estimate of what a hasty one passed over. */
  unweighed: { files: number; bytes: number };
}

export interface Scope {
  rules?: FileRules;
  signal?: AbortSignal;
  /** Once many files have been weighed, takes only a sample of each folder. */
  hasty?: boolean;
}

interface Due extends Pick<Surveyed, 'path' | 'anchor'> {
  /** How many others it is a sample of. */
  standsFor?: number;
}

/** What `tree` left out, and the git folders of the repositories inside it. */
export async function survey(repository: Repository, tree: TreeId, scope: Scope): Promise<Survey> {
  const unseen = [...unseenAt(repository, tree)].map((entry) => entry.replace(/\/$/, ''));
  const siblings = new Map<string, string>();
  for (const path of (await repository.list(tree)).keys()) siblings.set(folderOf(path), path);
  const held = [...siblings.values()].map((path) => toTreePath(repository.prefix, path));
  const gitFolders = unique([...held, ...unseen].flatMap(foldersAbove)).map((folder) => `${folder}/.git`);
  return walk(repository, [...unseen, ...gitFolders], scope);
}

/** All that a worktree has is a copy, but for what its links lead to. This finds that in the user's own tree. */
export async function surveyLinked(
  origin: Repository,
  worktree: Repository,
  tree: TreeId,
  scope: Scope,
): Promise<Survey> {
  const held = [...(await worktree.list(tree))].filter(([, { mode }]) => isLink({ mode: Number.parseInt(mode, 8) }));
  const links = [
    ...held.map(([path]) => join(worktree.root, path)),
    ...(await survey(worktree, tree, { ...scope, hasty: false })).found
      .filter(isLink)
      .map(({ path }) => join(worktree.treeRoot, path)),
  ];
  const targets = links
    .flatMap((link) => orUndefined(() => realpathSync(link)) ?? [])
    .filter((target) => fromRoot(worktree.treeRoot, target) === undefined)
    .flatMap((target) =>
      target === origin.treeRoot ? readdirSync(target) : (fromRoot(origin.treeRoot, target) ?? []),
    );
  const outsideGit = targets.filter((path) => path.split('/')[0] !== '.git');
  return walk(origin, outsideGit, scope);
}

async function walk({ root, treeRoot, prefix }: Repository, starts: string[], scope: Scope): Promise<Survey> {
  const result: Survey = { found: [], takenAt: Date.now(), unweighed: { files: 0, bytes: 0 } };
  const { found, unweighed } = result;
  const isRebuildable = rebuildableIn(root, scope.rules);
  const isWanted = (path: string, isDirectory: boolean): boolean =>
    !isRebuildable(toProjectPath(prefix, path), isDirectory);
  // A start may lie in a folder that is not wanted, where that also has a tracked file.
  const isOpen = (folder: string): boolean =>
    !isBehindLink(treeRoot, folder) &&
    foldersAbove(folder).every((above) => prefix.startsWith(`${above}/`) || isWanted(above, true));
  const folders = new Set(starts.map((path) => `${path}/`));
  const outermost = unique(starts).filter((path) => !isCovered(path, folders));
  const due = [...groupBy(outermost, folderOf)].flatMap(([folder, paths]): Due[] =>
    paths.some((path) => entryAt(treeRoot, path)) && isOpen(folder) ? paths.map((path) => ({ path })) : [],
  );
  const pause = pauses(scope.signal);
  for (let next = due.pop(); next && found.length + unweighed.files <= MOST_KEPT_FILES; next = due.pop()) {
    if (pause.isDue()) await pause.take();
    const { path, standsFor = 0 } = next;
    const stats = entryAt(treeRoot, path);
    if (stats === undefined) continue;
    const { mode, size, ino, mtimeMs, ctimeMs } = stats;
    unweighed.files += standsFor;
    unweighed.bytes += standsFor * size;
    if (!(isPlainFile(stats) || isDirectory(stats) || isLink(stats))) continue;
    // Inside a git folder, a name is a branch's and says nothing.
    if (!next.anchor?.endsWith('.git/HEAD') && !isWanted(path, isDirectory(stats))) continue;
    const names = isDirectory(stats) ? namesAt(treeRoot, path).filter((name) => name !== OWN_FOLDER) : [];
    const anchor = next.anchor ?? anchorOf(treeRoot, path, names);
    found.push({ path, mode, size, ino, mtimeMs, ctimeMs, anchor });
    if (scope.hasty && names.length > SAMPLE && found.length + due.length + names.length > WEIGHED_IN_HASTE)
      for (const one of sampleOf(treeRoot, path)) due.push(one);
    else for (const name of names) due.push({ path: `${path}/${name}`, anchor });
  }
  return result;
}

/** Every folder in this one, and a few of its files. */
function sampleOf(treeRoot: string, folder: string): Due[] {
  const entries = orUndefined(() => readdirSync(diskPath(treeRoot, folder), { withFileTypes: true })) ?? [];
  const files = entries.filter((entry) => !entry.isDirectory());
  const step = Math.ceil(files.length / SAMPLE);
  return [
    ...entries.filter((entry) => entry.isDirectory()).map(({ name }) => ({ path: `${folder}/${name}` })),
    ...files.filter((_, at) => at % step === 0).map(({ name }) => ({ path: `${folder}/${name}`, standsFor: step - 1 })),
  ];
}

function anchorOf(treeRoot: string, path: string, names: readonly string[]): string | undefined {
  if (names.length === 0) return SQLITE_COMPANION.test(path) ? path.replace(SQLITE_COMPANION, '') : undefined;
  if (path.endsWith('/.git')) return `${path}/HEAD`;
  const anchor = ANCHORS.find((name) => names.includes(name) && entryAt(treeRoot, `${path}/${name}`)?.isFile());
  return anchor && `${path}/${anchor}`;
}

function folderOf(path: string): string {
  return path.slice(0, path.lastIndexOf('/') + 1);
}
