// `undo` for a run in a worktree. The user's tree never had its edits, so what goes is the branch.
import { recoveryRef } from '../../chain/layout.ts';
import type { Run } from '../../chain/run.ts';
import { appendEvent } from '../../chain/store.ts';
import { isCovered } from '../../project/git/paths.ts';
import { setRef } from '../../project/git/refs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { branchesWith, commitAt, deleteBranch, tipOf } from '../../project/worktrees/linked.ts';
import type { Worktree } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { refuseIfCheckedOut } from './branch.ts';
import { pendingWork } from './pending.ts';
import { removeIdleWorktree } from './remove.ts';

interface Dropping {
  origin: Repository;
  folder: string;
  run: Run;
  worktree: Worktree;
}

/** Refuses where the branch is no longer the run's alone. */
export async function refuseToDrop({ origin, worktree }: Dropping): Promise<void> {
  const { branch, commit, firstCommit } = worktree;
  await refuseIfCheckedOut(origin, worktree);
  const isKnown = commit !== null && (await commitAt(origin.treeRoot, commit)) !== null;
  const merged = isKnown ? await branchesWith(origin, commit) : [];
  if (isKnown && merged.length > 0) {
    throw new UserError(
      `The run's work is merged into ${oneLine(listSome(merged, 3))}. To take it back there, run \`git revert ${firstCommit.slice(0, 7)}..${commit.slice(0, 7)}\`.`,
    );
  }
  const tip = await tipOf(origin, branch);
  if (tip !== null && tip !== (commit ?? firstCommit))
    throw new UserError(`${branch} has moved since the run left it. If none of it is wanted, delete it with git.`);
}

/** Removes the folder and the branch. Returns the ref that has the run's work. */
export async function dropWorktree({ origin, folder, run, worktree }: Dropping): Promise<string> {
  const { branch, path } = worktree;
  const { obstacle } = await removeIdleWorktree(origin, path, { id: run.id, folder, dryRun: false });
  if (obstacle)
    throw new UserError(`The worktree at ${oneLine(path)} stays, because ${oneLine(obstacle)}. Move that out.`);
  const [tip, last] = [await tipOf(origin, branch), worktree.commit ?? worktree.firstCommit];
  const ref = `refs/neuralrelay/${recoveryRef(run.id)}`;
  await setRef(origin, ref, last);
  const unfinished = pendingWork(run, worktree)
    .filter((change) => !isCovered(change.path, new Set(worktree.carried)))
    .map((change) => ({ path: change.path, version: change.after }));
  if (unfinished.length > 0)
    await origin.keep(recoveryRef(run.id), await origin.withFiles(last, unfinished), 'Unfinished work');
  if (tip !== null) await deleteBranch(origin, branch, tip);
  appendEvent(folder, { type: 'run_undone', recoveryRef: ref });
  return ref;
}
