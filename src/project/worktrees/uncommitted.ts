// What a working tree has beyond its commit, by git's own account.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { gitIn } from '../git/command.ts';
import { DEPENDENCIES_AND_CACHES, generatedFolders, OWN_FOLDER } from '../git/left-out.ts';
import type { GitLocation } from '../git/location.ts';
import { isCovered, splitRecords, toProjectPath } from '../git/paths.ts';
import type { Repository } from '../git/repository.ts';
import { submodulesOf } from './submodules.ts';

const USUAL_RULES = DEPENDENCIES_AND_CACHES.map((rule) => `--exclude=${rule}`);
const OTHERS = ['ls-files', '-z', '--others', '--exclude-standard', ...USUAL_RULES];

type Tree = Pick<GitLocation, 'treeRoot' | 'prefix'>;

/** Tracked files that are modified, added or deleted, staged or not. From git's root. */
export async function changedFiles({ treeRoot }: Tree): Promise<string[]> {
  // Without this variable, `git status` rewrites the user's index.
  const git = gitIn({ cwd: treeRoot, env: { GIT_OPTIONAL_LOCKS: '0' } });
  const status = ['status', '--porcelain', '-z', '--no-renames', '--untracked-files=no', '--ignore-submodules=all'];
  return splitRecords(await git(status)).map((record) => record.slice(3));
}

/** From git's root. Packages and caches are not among them, even where no rule ignores those. */
export async function untrackedFiles(tree: Tree): Promise<string[]> {
  return (await untrackedEntries(tree)).filter((path) => !path.endsWith('/'));
}

/** A nested repository is one entry, ending in "/". */
async function untrackedEntries({ treeRoot, prefix }: Tree): Promise<string[]> {
  const paths = splitRecords(await gitIn({ cwd: treeRoot })(OTHERS));
  const generated = new Set(generatedFolders(prefix, paths, []));
  return paths.filter((path) => !isCovered(path, generated));
}

type Kind = 'tracked' | 'untracked' | 'ignored' | 'submodules' | 'repositories';

/** From the project's root. Folders end in "/". `repositories` are those inside it that have a history of their own. */
export async function uncommittedEntries(repository: Repository): Promise<Record<Kind, string[]>> {
  const { treeRoot, prefix } = repository;
  const [tracked, others, ignored, pinned] = await Promise.all([
    changedFiles(repository),
    untrackedEntries(repository),
    gitIn({ cwd: treeRoot })([...OTHERS, '--ignored', '--directory']).then(splitRecords),
    submodulesOf(treeRoot, 'HEAD').catch(() => []),
  ]);
  const submodules = pinned.map(({ path }) => `${path}/`);
  const cloned = submodules.filter((path) => existsSync(join(treeRoot, path, '.git')));
  const fromProject = (paths: string[]): string[] =>
    paths.filter((path) => !path.split('/').includes(OWN_FOLDER)).map((path) => toProjectPath(prefix, path));
  return {
    tracked: fromProject(tracked),
    untracked: fromProject(others.filter((path) => !path.endsWith('/'))),
    ignored: fromProject(ignored),
    submodules: fromProject(submodules),
    repositories: fromProject([...others.filter((path) => path.endsWith('/')), ...cloned]),
  };
}
