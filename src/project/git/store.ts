import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { memoized } from '../../support/calls.ts';
import { errorMessage, UserError } from '../../support/errors.ts';
import { withTemporaryFolder } from '../../support/folders.ts';
import { oneLine } from '../../support/text.ts';
import { type Git, gitIn, orNone } from './command.ts';
import { type GitLocation, isInUsersGit } from './location.ts';
import { splitRecords } from './paths.ts';

/**
 * Snapshots are made through git folders of our own. So the user's index, hooks, filters, line-ending rules, sparse
 * patterns and diff settings have no part in one, and a blob is exactly the bytes that were on disk. The store has its
 * own copy of all that a snapshot needs, so no `git push` of theirs can send it, and no `git gc` can take it.
 */
export interface SnapshotStore extends GitLocation {
  objectFolder: string;
  /** On the working tree and our own objects. */
  git: Git;
  gitWith(env: Record<string, string>): Git;
  /** Sees the user's objects too. Git does not write an object that it sees, so keep nothing that this one makes. */
  reading: Git;
  /** On the store's refs. Needs no working tree, since the caller's may be a worktree that is being removed. */
  refs(env?: Record<string, string>): Git;
  /** The variables by which `reading` sees more. */
  borrowing: Record<string, string>;
  tracked(): Promise<readonly string[]>;
  ignoresCase(): Promise<boolean>;
}

/** In the store. Lists the commits whose parents it may lack, as git's own `shallow` does. */
export const CUTS_FILE = 'cuts';
const OWN_OBJECTS = 'own-objects';

const NO_CONVERSION = '* -text -filter -ident !eol !working-tree-encoding !diff\n';

// The only settings of the user's that apply: they describe the file system, or what is ignored.
const INHERITED_SETTINGS = String.raw`^core\.(filemode|symlinks|ignorecase|precomposeunicode|longpaths|sharedrepository|excludesfile)$`;

const NO_USER_CONFIG = {
  GIT_CONFIG_GLOBAL: '/dev/null',
  GIT_CONFIG_NOSYSTEM: '1',
  GIT_CONFIG_COUNT: '0',
  GIT_CONFIG_PARAMETERS: '',
  GIT_OPTIONAL_LOCKS: '1',
};

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export function openStore(location: GitLocation): SnapshotStore {
  const { stateFolder, storeFolder, commonFolder, treeRoot } = location;
  const objectFolder = join(storeFolder, isInUsersGit(location) ? OWN_OBJECTS : 'objects');
  try {
    createFolders(location, objectFolder);
  } catch (error) {
    throw new UserError(
      `Cannot keep snapshots in ${oneLine(stateFolder)}. Make that folder writable. (${oneLine(errorMessage(error))})`,
    );
  }
  // The scratch folders of processes that were killed.
  removeOlderThan(ABANDONED_AFTER_MS, join(stateFolder, 'scratch'));
  const own = { ...NO_USER_CONFIG, GIT_OBJECT_DIRECTORY: objectFolder };
  const settings = memoized(() => inheritedSettings(location));
  function gitWith(variables: Record<string, string>): Git {
    const env = { ...own, GIT_DIR: stateFolder, GIT_WORK_TREE: treeRoot, ...variables };
    return async (...call) => gitIn({ cwd: treeRoot, config: await settings(), env })(...call);
  }
  function refs(variables: Record<string, string> = {}): Git {
    const env = { ...own, GIT_DIR: storeFolder, GIT_SHALLOW_FILE: join(storeFolder, CUTS_FILE), ...variables };
    return gitIn({ cwd: storeFolder, env });
  }
  // Quoted, because the variable is a list.
  const theirs = `"${join(commonFolder, 'objects').replace(/["\\]/g, '\\$&')}"`;
  const borrowing: Record<string, string> = isInUsersGit(location) ? { GIT_ALTERNATE_OBJECT_DIRECTORIES: theirs } : {};
  const gits = { git: gitWith({}), gitWith, reading: gitWith(borrowing), refs };
  const ignoresCase = async (): Promise<boolean> =>
    (await settings()).some((setting) => /^core\.ignorecase(?!=false)/.test(setting));
  return { ...location, ...gits, objectFolder, borrowing, tracked: trackedFiles(location), ignoresCase };
}

function createFolders(location: GitLocation, objectFolder: string): void {
  const { stateFolder, storeFolder, objectFormat } = location;
  mkdirSync(dirname(storeFolder), { recursive: true });
  // It holds files that are never to be committed, whatever their own modes.
  mkdirSync(storeFolder, { recursive: true, mode: 0o700 });
  mkdirSync(join(objectFolder, 'pack'), { recursive: true });
  for (const folder of ['info', 'scratch', 'unseen']) mkdirSync(join(stateFolder, folder), { recursive: true });
  for (const folder of [stateFolder, storeFolder]) {
    mkdirSync(join(folder, 'refs'), { recursive: true });
    const format = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${objectFormat}\n`;
    ensureContent(join(folder, 'config'), format);
    ensureContent(join(folder, 'HEAD'), 'ref: refs/heads/unborn\n');
  }
  ensureContent(join(stateFolder, 'info', 'attributes'), NO_CONVERSION);
  if (isInUsersGit(location)) {
    // For a person's `git --git-dir` or `git fetch`, which so finds the history behind a run's commits too.
    mkdirSync(join(storeFolder, 'objects', 'info'), { recursive: true });
    ensureContent(join(storeFolder, 'objects', 'info', 'alternates'), `../${OWN_OBJECTS}\n../../../objects\n`);
    return;
  }
  ensureContent(join(stateFolder, '.gitignore'), '*\n');
  const outerRules = join(dirname(stateFolder), '.gitignore');
  if (!existsSync(outerRules)) ensureContent(outerRules, '*\n');
}

export function ensureContent(file: string, content: string): void {
  if (existsSync(file) && readFileSync(file, 'utf8') === content) return;
  writeFileAtomic.sync(file, content, { fsync: false });
}

async function inheritedSettings({ treeRoot }: GitLocation): Promise<string[]> {
  const found = await orNone(gitIn({ cwd: treeRoot })(['config', '-z', '--get-regexp', INHERITED_SETTINGS]));
  return found === null ? [] : splitRecords(found).map((setting) => setting.replace('\n', '='));
}

/** Lends an empty folder that no other call, in any process, uses. */
export function withScratch<T>(store: SnapshotStore, use: (folder: string) => Promise<T>): Promise<T> {
  return withTemporaryFolder(join(store.stateFolder, 'scratch', 'call-'), use);
}

/** Removes what has not changed in a folder of ours for `ageMs`. */
export function removeOlderThan(ageMs: number, folder: string): void {
  for (const path of readdirSync(folder).map((name) => join(folder, name))) {
    const stats = statSync(path, { throwIfNoEntry: false });
    if (stats && Date.now() - stats.mtimeMs > ageMs) rmSync(path, { recursive: true, force: true });
  }
}

/** Returns a function that lists what the user's git tracks. It asks git again only once their index has changed. */
function trackedFiles(location: GitLocation): () => Promise<readonly string[]> {
  let last: { stamp: string; files: string[] } | undefined;
  return async () => {
    if (location.userFolder === null) return [];
    const stamp = indexStamp(location);
    if (last !== undefined && last.stamp === stamp) return last.files;
    const files = splitRecords(await gitIn({ cwd: location.treeRoot })(['ls-files', '-z', '--recurse-submodules']));
    last = stamp === undefined || files.includes('.gitmodules') ? undefined : { stamp, files };
    return files;
  };
}

/** Git replaces its index as a whole at each change. Undefined where that one file may not tell all. */
function indexStamp({ treeRoot, stateFolder, storeFolder }: GitLocation): string | undefined {
  if (stateFolder === storeFolder || existsSync(join(treeRoot, '.gitmodules'))) return undefined;
  const stats = statSync(join(dirname(stateFolder), 'index'), { bigint: true, throwIfNoEntry: false });
  return stats && `${stats.ino} ${stats.size} ${stats.mtimeNs} ${stats.ctimeNs}`;
}
