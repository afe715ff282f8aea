import { existsSync, mkdirSync, readdirSync, readFileSync, rmSync, statSync } from 'node:fs';
import { dirname, join } from 'node:path';
import writeFileAtomic from 'write-file-atomic';
import { errorMessage, UserError } from '../../support/errors.ts';
import { withTemporaryFolder } from '../../support/folders.ts';
import { oneLine } from '../../support/text.ts';
import { type Git, gitIn, orNone } from './command.ts';
import type { GitLocation } from './location.ts';
import { splitRecords } from './paths.ts';

/**
 * Snapshots are made through a git folder of our own, which shares only the object database with the user's. So their
 * index, hooks, filters, line-ending rules, sparse patterns and diff settings have no part in one, and a blob is
 * exactly the bytes that were on disk.
 */
export interface SnapshotStore extends GitLocation {
  git: Git;
  gitWith(env: Record<string, string>): Git;
  tracked(): Promise<readonly string[]>;
}

const NO_CONVERSION = '* -text -filter -ident !eol !working-tree-encoding !diff\n';

// The only settings of the user's that apply: they describe the file system, or what is ignored.
const INHERITED_SETTINGS = String.raw`^core\.(filemode|symlinks|ignorecase|precomposeunicode|longpaths|sharedrepository|excludesfile)$`;

const ABANDONED_AFTER_MS = 24 * 60 * 60 * 1000;

export function openStore(location: GitLocation): SnapshotStore {
  try {
    createGitFolder(location);
  } catch (error) {
    throw new UserError(
      `Cannot keep snapshots in ${oneLine(location.stateFolder)}. Make that folder writable. (${oneLine(errorMessage(error))})`,
    );
  }
  // The scratch folders of processes that were killed.
  removeOlderThan(ABANDONED_AFTER_MS, join(location.stateFolder, 'scratch'));
  let settings: Promise<string[]> | undefined;
  function gitWith(variables: Record<string, string>): Git {
    const env = { ...environment(location), ...variables };
    return async (...call) => {
      settings ??= inheritedSettings(location);
      return gitIn({ cwd: location.treeRoot, config: await settings, env })(...call);
    };
  }
  return { ...location, git: gitWith({}), gitWith, tracked: trackedFiles(location) };
}

function createGitFolder({ stateFolder, storeFolder, objectFormat }: GitLocation): void {
  const isPrivate = storeFolder === stateFolder;
  for (const folder of ['refs', 'info', 'scratch', 'unseen', ...(isPrivate ? ['objects'] : [])]) {
    mkdirSync(join(stateFolder, folder), { recursive: true });
  }
  const format = `[core]\nrepositoryFormatVersion = 1\n[extensions]\nobjectFormat = ${objectFormat}\n`;
  ensureContent(join(stateFolder, 'config'), format);
  ensureContent(join(stateFolder, 'HEAD'), 'ref: refs/heads/unborn\n');
  ensureContent(join(stateFolder, 'info', 'attributes'), NO_CONVERSION);
  if (!isPrivate) return;
  ensureContent(join(stateFolder, '.gitignore'), '*\n');
  const outerRules = join(dirname(stateFolder), '.gitignore');
  if (!existsSync(outerRules)) ensureContent(outerRules, '*\n');
}

export function ensureContent(file: string, content: string): void {
  if (existsSync(file) && readFileSync(file, 'utf8') === content) return;
  writeFileAtomic.sync(file, content, { fsync: false });
}

function environment({ stateFolder, storeFolder, treeRoot }: GitLocation): Record<string, string> {
  return {
    GIT_DIR: stateFolder,
    GIT_WORK_TREE: treeRoot,
    GIT_OBJECT_DIRECTORY: join(storeFolder, 'objects'),
    GIT_CONFIG_GLOBAL: '/dev/null',
    GIT_CONFIG_NOSYSTEM: '1',
    GIT_CONFIG_COUNT: '0',
    GIT_CONFIG_PARAMETERS: '',
    GIT_OPTIONAL_LOCKS: '1',
  };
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
