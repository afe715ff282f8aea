// The user may check a run's branch out, move, rename, merge or delete it at any time.

import { editsOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { gitIn } from '../../project/git/command.ts';
import { setRef } from '../../project/git/refs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { branchAt, checkedOutElsewhere, commitAt, tipOf } from '../../project/worktrees/linked.ts';
import { type FileChange, netChanges } from '../../protocol/tree.ts';
import type { Worktree } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { oneLine } from '../../support/text.ts';

/** To move a branch that is checked out would leave that folder looking as if its user had undone the commit. */
export async function refuseIfCheckedOut(repository: Repository, { branch, path }: Worktree): Promise<void> {
  const other = await checkedOutElsewhere(repository, branch, path);
  if (other === undefined) return;
  throw new UserError(
    `The run's branch, ${branch}, is checked out in ${oneLine(other)}. Switch to another branch there, and try again.`,
  );
}

/** Sees to it that the worktree is on the run's branch, where that changes no file. Returns the branch's commit. */
export async function returnToBranch(repository: Repository, worktree: Worktree): Promise<string> {
  const { path, branch } = worktree;
  const [current, head, tip] = await Promise.all([branchAt(path), commitAt(path, 'HEAD'), tipOf(repository, branch)]);
  if (current === branch && tip !== null) return tip;
  await refuseIfCheckedOut(repository, worktree);
  if (tip !== null && tip !== head) {
    throw new UserError(
      `The worktree at ${oneLine(path)} has left the run's branch. Run \`git switch ${branch}\` there, and resume.`,
    );
  }
  const commit = head ?? worktree.commit ?? worktree.firstCommit;
  if (tip === null) {
    await repository.restoreCommit(commit);
    await setRef(repository, `refs/heads/${branch}`, commit, null);
  }
  await gitIn({ cwd: path })(['symbolic-ref', 'HEAD', `refs/heads/${branch}`]);
  return commit;
}

/** The agents' work that the branch does not have yet. */
export function pendingWork(run: Run, { committedEdits, leftOut }: Worktree): FileChange[] {
  const earlier = workOf(run).filter(({ path }) => leftOut.includes(path));
  const since = editsOf(run).slice(committedEdits).flat();
  return netChanges([...earlier, ...since]);
}
