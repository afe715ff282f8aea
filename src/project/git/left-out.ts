import { readFileSync } from 'node:fs';
import { join, posix } from 'node:path';
import { textIfAny } from '../../support/read-text.ts';
import { diskPath, entryAt, foldersAbove } from './paths.ts';
import { ensureContent, type SnapshotStore } from './store.ts';

/** Ignored as if the project had said so: where one is tracked, it is still seen. Names that may be source are not here. */
export const DEPENDENCIES_AND_CACHES = [
  // With no slash, because these are often links.
  'node_modules',
  '.venv',
  'bower_components/',
  '.pnpm-store/',
  '.next/',
  '.nuxt/',
  '.svelte-kit/',
  '.turbo/',
  '.parcel-cache/',
  '.nyc_output/',
  '.eslintcache',
  '__pycache__/',
  '*.pyc',
  '*.egg-info/',
  '.pytest_cache/',
  '.mypy_cache/',
  '.ruff_cache/',
  '.hypothesis/',
  '.tox/',
  '.nox/',
  '.coverage',
  '.ipynb_checkpoints/',
  '.gradle/',
  '.dart_tool/',
  '.terraform/',
  '.DS_Store',
];

/** A Python environment and a cache such as Cargo's `target` may have any name, but each holds one of these. */
export const GENERATED_FOLDER_MARKERS = ['pyvenv.cfg', 'CACHEDIR.TAG'];

export const OWN_FOLDER = '.neuralrelay';

/** Gives our git folder the user's `info/exclude` as it is now, on top of the defaults. */
export function writeIgnoreRules({ stateFolder, userFolder }: SnapshotStore): void {
  const userRules = userFolder === null ? '' : textIfAny(join(userFolder, 'info', 'exclude'));
  const rules = [...DEPENDENCIES_AND_CACHES, userRules, OWN_FOLDER];
  ensureContent(join(stateFolder, 'info', 'exclude'), `${rules.join('\n')}\n`);
}

/** A test for the paths that no snapshot holds, tracked or not. `folders` are relative to the project's root. */
export function excluder(prefix: string, folders: readonly string[]): (path: string) => boolean {
  const excluded = folders
    .map((folder) => posix.join(prefix, folder, '/'))
    // Leaving out the project itself would leave nothing to see.
    .filter((folder) => !prefix.startsWith(folder));
  return (path) =>
    excluded.some((folder) => path.startsWith(folder)) ||
    (path.includes(OWN_FOLDER) && path.split('/').includes(OWN_FOLDER));
}

/** Folders, ending in "/", that say of themselves that a tool made them, and in which nothing is tracked. */
export function generatedFolders(prefix: string, untracked: readonly string[], tracked: readonly string[]): string[] {
  return untracked
    .filter((path) => GENERATED_FOLDER_MARKERS.some((marker) => path.endsWith(`/${marker}`)))
    .map((marker) => `${posix.dirname(marker)}/`)
    .filter((folder) => !prefix.startsWith(folder) && !tracked.some((path) => path.startsWith(folder)));
}

/** A linked worktree inside this one is somebody else's place of work. */
export function isLinkedWorktree(treeRoot: string, folder: string): boolean {
  const pointer = `${folder}.git`;
  if (!entryAt(treeRoot, pointer)?.isFile()) return false;
  return /[\\/]worktrees[\\/][^\\/]+$/.test(readFileSync(diskPath(treeRoot, pointer), 'utf8'));
}

export function isBehindLink(treeRoot: string, path: string): boolean {
  return foldersAbove(path).some((folder) => entryAt(treeRoot, folder)?.isSymbolicLink());
}
