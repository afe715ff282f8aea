import { existsSync } from 'node:fs';
import { cp, lstat, mkdir, readdir, realpath, symlink } from 'node:fs/promises';
import { basename, dirname, join, relative, sep } from 'node:path';
import { holdsPackages, outerModules, PACKAGES_FOLDER } from '../../support/installed-packages.ts';
import type { Repository } from '../../workspace/git/repository.ts';

const DISPOSABLE =
  /^(__pycache__|\..*cache|\.(tox|nox|turbo|gradle|idea|nyc_output|hypothesis|claude|git)|target|coverage|htmlcov|tmp|logs?)$|\.(pyc|log|tsbuildinfo)$/;
const CACHE_AMONG_MODULES = /^\.(cache|vite.*|tmp)$/;
/** Past these, the rest of the ignored files are left behind, and tests that need them cannot be judged in a copy. */
const MAX_COPIED_BYTES = 200 * 1024 * 1024;
const MAX_COPIED_FILES = 10_000;

/**
 * Gives a scratch copy what git ignores. Installed packages are linked. All else is copied, since a build in the copy
 * would write through a link into the user's tree. Folders of build output are carried only where they are up to date.
 */
export async function carryIgnored(
  repository: Repository,
  ignored: readonly string[],
  copy: string,
  withBuildOutput: boolean,
): Promise<void> {
  const root = await realpath(repository.root);
  const copied = { bytes: 0, files: 0 };
  const fits = async (source: string): Promise<boolean> => {
    const stats = await lstat(source);
    if (DISPOSABLE.test(basename(source)) || basename(source) === 'node_modules') return false;
    if (!stats.isFile()) return copied.files < MAX_COPIED_FILES && (stats.isDirectory() || stats.isSymbolicLink());
    if (copied.bytes + stats.size > MAX_COPIED_BYTES || copied.files >= MAX_COPIED_FILES) return false;
    copied.bytes += stats.size;
    copied.files += 1;
    return true;
  };
  for (const path of ignored) {
    const from = join(root, path.replace(/\/$/, ''));
    const to = join(copy, path.replace(/\/$/, ''));
    if (!existsSync(from) || existsSync(to)) continue;
    await mkdir(dirname(to), { recursive: true });
    if (basename(from) === 'node_modules') await mirrorModules(from, to, { root, copy, treeRoot: repository.treeRoot });
    else if (holdsPackages(from)) await symlink(from, to, 'junction');
    else if (withBuildOutput || !isBuildOutput(path))
      await cp(from, to, { recursive: true, verbatimSymlinks: true, filter: fits });
  }
}

/** Caches, logs and the like, which a tool makes again when it needs them. */
export function isDisposable(ignoredPath: string): boolean {
  return DISPOSABLE.test(basename(ignoredPath));
}

export function isBuildOutput(ignoredPath: string): boolean {
  const name = basename(ignoredPath);
  return (
    ignoredPath.endsWith('/') &&
    !PACKAGES_FOLDER.test(name) &&
    !DISPOSABLE.test(name) &&
    !/^(\.?v?env|.*\.egg-info)$/.test(name)
  );
}

/** `outside` is the folder that holds the copy. */
export async function linkOuterModules(repository: Repository, outside: string): Promise<void> {
  const outer = outerModules(repository);
  if (outer !== undefined) await symlink(outer, join(outside, 'node_modules'), 'junction');
}

/** A link for each package. A workspace's link, which leads back into the project, is made to lead into the copy. */
async function mirrorModules(
  from: string,
  to: string,
  places: { root: string; copy: string; treeRoot: string },
): Promise<void> {
  await mkdir(to);
  for (const entry of await readdir(from, { withFileTypes: true })) {
    const source = join(from, entry.name);
    if (CACHE_AMONG_MODULES.test(entry.name) || !existsSync(source)) continue;
    if (entry.isDirectory() && entry.name.startsWith('@')) {
      await mirrorModules(source, join(to, entry.name), places);
      continue;
    }
    const target = await realpath(source);
    const isWorkspace =
      `${target}${sep}`.startsWith(places.treeRoot + sep) &&
      !relative(places.treeRoot, target).includes('node_modules');
    await symlink(
      isWorkspace ? join(places.copy, relative(places.root, target)) : target,
      join(to, entry.name),
      'junction',
    );
  }
}
