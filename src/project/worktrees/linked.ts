// A run's branch and linked worktree, as git sees them. No hook runs for any of this.
import { existsSync, renameSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { inTurn } from '../../processes/lock.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { removeCopy } from '../copy/scratch-copy.ts';
import { type Git, gitIn, objectId, orNone, printedId } from '../git/command.ts';
import { locateRepository } from '../git/location.ts';
import { refsGit } from '../git/refs.ts';
import type { Repository } from '../git/repository.ts';
import { readLabel } from './places.ts';

type Origin = Pick<Repository, 'treeRoot' | 'commonFolder'>;

/** Git fails on a worktree that another process is half way through adding or removing, so ours take turns. */
function alone<T>(origin: Origin, work: (git: Git) => Promise<T>): Promise<T> {
  return inTurn(join(origin.commonFolder, 'neuralrelay', 'linking'), () => work(refsGit(origin)));
}

export function commitAt(folder: string, revision: string): Promise<string | null> {
  return findCommit(gitIn({ cwd: folder }), revision);
}

async function findCommit(git: Git, revision: string): Promise<string | null> {
  const question = ['rev-parse', '--quiet', '--verify', '--end-of-options', `${revision}^{commit}`];
  return (await orNone(git(question)))?.toString().trim() ?? null;
}

export function tipOf(origin: Origin, branch: string): Promise<string | null> {
  return findCommit(refsGit(origin), `refs/heads/${branch}`);
}

/** Null where HEAD is detached. */
export async function branchAt(folder: string): Promise<string | null> {
  const ref = await orNone(gitIn({ cwd: folder })(['symbolic-ref', '--quiet', 'HEAD']));
  return ref === null ? null : ref.toString().trim().slice('refs/heads/'.length);
}

export async function deleteBranch(origin: Origin, branch: string, expected: string): Promise<void> {
  await alone(origin, (git) => git(['update-ref', '-d', `refs/heads/${branch}`, objectId(expected)]));
}

/** The user's own branches that have this commit. */
export async function branchesWith(origin: Origin, commit: string): Promise<string[]> {
  const listing = ['for-each-ref', '--format=%(refname:lstrip=2)', `--contains=${objectId(commit)}`, 'refs/heads'];
  const names = (await printedId(refsGit(origin)(listing))).split('\n');
  return names.filter((name) => name !== '' && !name.startsWith('neuralrelay/'));
}

async function listWorktrees(git: Git): Promise<{ path: string; branch: string | undefined }[]> {
  const records = (await printedId(git(['worktree', 'list', '--porcelain']))).split('\n\n');
  return records.map((record) => ({
    path: resolve(/^worktree (.*)/.exec(record)?.[1] ?? ''),
    branch: /^branch refs\/heads\/(.*)/m.exec(record)?.[1],
  }));
}

/** The folder other than `path` in which the branch is checked out, if there is one. */
export async function checkedOutElsewhere(origin: Origin, branch: string, path: string): Promise<string | undefined> {
  const all = await alone(origin, listWorktrees);
  return all.find((other) => other.branch === branch && other.path !== path)?.path;
}

/** Checks an existing branch out at `path`, through the user's filters and line-ending rules. */
export async function addWorktree(origin: Origin, path: string, branch: string): Promise<void> {
  // From the user's own checkout, whose sparse patterns it is to have.
  const git = gitIn({ cwd: origin.treeRoot });
  await alone(origin, () => git(['worktree', 'add', '--quiet', '--no-checkout', '--', path, branch]));
  await gitIn({ cwd: path })(['read-tree', '--reset', '-u', '--no-recurse-submodules', 'HEAD']);
}

/** Points a worktree at its repository again if that was moved, and refuses one of another repository. */
export async function reconnect(origin: Origin, path: string): Promise<void> {
  const owner = async (): Promise<string | undefined> => (await locateRepository(path).catch(() => null))?.commonFolder;
  if ((await owner()) === undefined)
    await alone(origin, () => gitIn({ cwd: origin.treeRoot })(['worktree', 'repair', path])).catch(() => {});
  if ((await owner()) === origin.commonFolder) return;
  throw new UserError(
    `The run's worktree, ${oneLine(path)}, does not belong to this repository. Go to the project that started the run, or move that folder away.`,
  );
}

/** Removes the folder with all that is in it, and git's record of it. The caller has saved what matters. */
export async function removeWorktree(origin: Origin, path: string): Promise<void> {
  const isOurs = readLabel(path) !== undefined;
  // Moved aside first, so that after a crash no half-emptied tree is taken for somebody's deletions.
  const aside = `${path}.removed-${Date.now()}`;
  if (isOurs && existsSync(path)) renameSync(path, aside);
  await alone(origin, async (git) => {
    const isRecorded = (await listWorktrees(git)).some((other) => other.path === path);
    if (isRecorded && !existsSync(path)) await git(['worktree', 'remove', '--force', '--force', '--', path]);
  });
  if (isOurs) await removeCopy(aside);
}
