// What a worktree would start from. Nothing here writes.
import { posix } from 'node:path';
import type { StartingPoint, WorktreeRequest } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';
import { gitIn } from '../git/command.ts';
import { excluder } from '../git/left-out.ts';
import { type GitLocation, isInUsersGit, locateRepository } from '../git/location.ts';
import { placesText } from '../secrets/added.ts';
import { secretsOnDisk } from '../secrets/in-commits.ts';
import { isPrivate } from '../secrets/paths.ts';
import { INCLUDE_FILE, includedFiles } from './included.ts';
import { branchAt, branchesWith, commitAt } from './linked.ts';
import { changedFiles, untrackedFiles } from './uncommitted.ts';

const OWN_FILES = ['neuralrelay.yaml', 'neuralrelay.yml', INCLUDE_FILE];
const INSTEAD = 'or leave out --worktree';

export interface PlannedStart extends StartingPoint {
  /** The uncommitted files, from git's root. */
  paths: string[];
}

/** Refuses a project that cannot have a worktree. */
export async function findStartingPoint(
  root: string,
  handoffDir: string,
  request: WorktreeRequest,
): Promise<PlannedStart> {
  const location = await locateRepository(root);
  const { treeRoot, prefix } = location;
  if (location.userFolder === null)
    throw new UserError(`A worktree needs git, and ${oneLine(root)} is in no repository. Commit it, ${INSTEAD}.`);
  if (!isInUsersGit(location)) {
    throw new UserError(
      `This project's first runs were made before it had git, and their snapshots are in .neuralrelay/git. Delete that folder, which ends their resume and undo, ${INSTEAD}.`,
    );
  }
  const [head, current] = await Promise.all([commitAt(treeRoot, 'HEAD'), branchAt(treeRoot)]);
  const commit = request.commit === undefined ? head : await commitAt(treeRoot, request.commit);
  if (commit === null && request.commit !== undefined)
    throw new UserError(`The commit to start from, ${oneLine(request.commit, 80)}, is not in this repository.`);
  if (commit === null)
    throw new UserError(`A worktree starts from a commit, and this branch has none yet. Make one, ${INSTEAD}.`);
  const branch = commit === head || (await branchesWith(location, commit)).includes(current ?? '') ? current : null;
  if (await commitAt(treeRoot, 'refs/heads/neuralrelay')) {
    throw new UserError(
      'Git cannot have a branch "neuralrelay/ID" beside your branch "neuralrelay". Rename that with `git branch -m`.',
    );
  }
  const paths = await uncommittedFiles(location, handoffDir);
  const included = request.includeUncommitted === true && commit === head && paths.length > 0;
  if (!included && prefix !== '' && (await gitIn({ cwd: root })(['ls-tree', commit])).length === 0)
    throw new UserError(`Nothing in ${oneLine(prefix)} is committed yet. Commit it, or add --include-uncommitted.`);
  if (included) await refuseSecrets(treeRoot, paths, commit);
  const from = { commit, branch, ...(request.after && { after: request.after }) };
  return { from, uncommitted: { files: paths.length, included }, paths };
}

async function refuseSecrets(top: string, paths: string[], parent: string): Promise<void> {
  const found = await secretsOnDisk(top, paths, parent);
  if (found.length === 0) return;
  throw new UserError(
    `--include-uncommitted would commit what looks like a secret: ${placesText(found)}. Take it out, or have git ignore the file. If it is made up, commit that file yourself.`,
  );
}

/** These are read from the user's tree, committed or not. */
export function isOwnConfig(path: string): boolean {
  return OWN_FILES.includes(posix.basename(path));
}

async function uncommittedFiles(location: GitLocation, handoffDir: string): Promise<string[]> {
  const [changed, untracked, included] = await Promise.all([
    changedFiles(location),
    untrackedFiles(location),
    includedFiles(location).then((paths) => new Set(paths)),
  ]);
  const isWork = (path: string): boolean => !included.has(path) && !isPrivate(path) && !isOwnConfig(path);
  const isExcluded = excluder(location.prefix, [handoffDir]);
  return [...new Set([...changed, ...untracked.filter(isWork)])].filter((path) => !isExcluded(path));
}
