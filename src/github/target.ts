// Whether a run could end in a pull request. Asked before any spend.
import type { Run } from '../chain/run.ts';
import type { ChainStore } from '../chain/store.ts';
import { findStartingPoint } from '../project/worktrees/starting-point.ts';
import type { PullRequestTarget } from '../protocol/github.ts';
import type { StartingPoint, WorktreeRequest } from '../protocol/worktree.ts';
import { UserError } from '../support/errors.ts';
import { count } from '../support/text.ts';
import { findTarget } from './remote/target.ts';

export async function targetForNewRun(store: ChainStore, worktree: WorktreeRequest): Promise<PullRequestTarget> {
  return targetFrom(store, await findStartingPoint(store.root, store.handoffDir, worktree));
}

export async function targetForRun(
  store: ChainStore,
  { id, worktree, pullRequest, undone }: Run,
): Promise<PullRequestTarget> {
  if (undone) throw new UserError(`Run ${id} was undone, so there is nothing to propose.`);
  if (!worktree) {
    throw new UserError(
      `Run ${id} worked in your own tree, so it has no branch to push. Commit its edits yourself, or start again with --pr.`,
    );
  }
  // Until one is open the set-up is looked at afresh, since it may have been put right after a failure.
  return pullRequest?.opened ? pullRequest.target : targetFrom(store, worktree);
}

async function targetFrom({ root }: ChainStore, { from, uncommitted }: StartingPoint): Promise<PullRequestTarget> {
  if (uncommitted.included) {
    throw new UserError(
      `With --include-uncommitted the run's branch holds ${count(uncommitted.files, 'uncommitted file')} of yours, which --pr would publish. ` +
        'Leave out one of the two flags. You can read the branch, and push it yourself.',
    );
  }
  return findTarget({ cwd: root }, from);
}
