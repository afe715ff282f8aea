import { recoveryRef } from '../chain/layout.ts';
import { workOf } from '../chain/queries.ts';
import type { Run } from '../chain/run.ts';
import { appendEvent, type ChainStore, chainFolder, loadRun } from '../chain/store.ts';
import { isCovered } from '../project/git/paths.ts';
import type { Repository } from '../project/git/repository.ts';
import { applyRevert } from '../project/git/revert.ts';
import { branchesWith, commitAt, deleteBranch, tipOf } from '../project/worktrees/linked.ts';
import { reversed } from '../protocol/tree.ts';
import type { Worktree } from '../protocol/worktree.ts';
import { UserError } from '../support/errors.ts';
import { listSome, oneLine } from '../support/text.ts';
import { ignoredLostBy } from './kept/undo.ts';
import { landingOf } from './landing.ts';
import { withRun } from './locks.ts';
import { requireSnapshots } from './resume.ts';
import { recordLastEdits } from './stop.ts';
import { doesSomething, planUndo, type UndoPlan } from './undo-plan.ts';
import { pendingWork, refuseIfCheckedOut } from './worktree/branch.ts';
import { removeIdleWorktree } from './worktree/remove.ts';

export interface Undoing {
  plan: UndoPlan;
  /** Holds the tree as it was before the undo. Null where nothing was undone. */
  recoveryRef: string | null;
  /** The git folder that has that ref. */
  gitFolder: string;
  /** Set for a run in a worktree, which is undone by deleting this branch. The plan then only says what was on it. */
  branch?: string;
}

/** Takes a run's edits back, if none conflicts and `confirm` agrees to the plan. For `also`, see `planUndo`. */
export function undoRun(
  store: ChainStore,
  id: string,
  confirm: (plan: UndoPlan, branch?: string) => Promise<boolean>,
  also: readonly string[] = [],
): Promise<Undoing> {
  return withRun(store, id, async (repository) => {
    const folder = chainFolder(store, id);
    const gitFolder = repository.storeFolder;
    const { run: found } = loadRun(folder);
    if (found.undone && also.length === 0)
      throw new UserError(
        `Run ${id} is already undone. The tree from before that is at ${found.undone.recoveryRef} in ${oneLine(gitFolder)}.`,
      );
    await requireSnapshots(found, repository);
    const run = await recordLastEdits(folder, repository);
    const { worktree } = run;
    if (worktree !== null) {
      if (also.length > 0)
        throw new UserError('--also is for a run in your working tree. One in a worktree is undone whole.');
      // The user's tree never had this run's edits, so what goes is the branch.
      await refuseIfBranchIsUsed(repository, worktree);
      // Through a link, it may all the same have reached the user's files.
      const ignored = await (await ignoredLostBy(repository, id)).plan();
      const plan = { tree: run.tree, changes: workOf(run).map(reversed), conflicts: [], ignored };
      const ref = (await confirm(plan, worktree.branch)) ? await deleteWork(repository, folder, run, worktree) : null;
      if (ref !== null) await ignored.apply();
      return { plan, branch: worktree.branch, recoveryRef: ref, gitFolder };
    }

    const landing = await landingOf(run, store).catch(() => undefined);
    const committedAs = landing?.is === 'committed' ? landing.commit : undefined;
    const plan = { ...(await planUndo(repository, run, also)), committedAs };
    if (plan.conflicts.length > 0 || !doesSomething(repository, plan) || !(await confirm(plan)))
      return { plan, recoveryRef: null, gitFolder };
    // The first ref goes on naming the tree with all of the run's work in it.
    const ref = await repository.keep(recoveryRef(id) + (run.undone ? '-also' : ''), plan.tree, 'Before undo');
    await applyRevert(repository, plan);
    await plan.ignored.apply();
    const kept = plan.kept?.filter(({ inDoubt }) => inDoubt).map(({ path }) => path);
    appendEvent(folder, { type: 'run_undone', recoveryRef: ref, kept });
    return { plan, recoveryRef: ref, gitFolder };
  });
}

/** Refuses where the branch is no longer the run's alone. */
async function refuseIfBranchIsUsed(origin: Repository, worktree: Worktree): Promise<void> {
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
async function deleteWork(origin: Repository, folder: string, run: Run, worktree: Worktree): Promise<string> {
  const { branch, path } = worktree;
  const { obstacle } = await removeIdleWorktree(origin, path, { id: run.id, folder, dryRun: false });
  if (obstacle)
    throw new UserError(`The worktree at ${oneLine(path)} stays, because ${oneLine(obstacle)}. Move that out.`);
  const [tip, last] = [await tipOf(origin, branch), worktree.commit ?? worktree.firstCommit];
  const ref = await origin.keepCommit(recoveryRef(run.id), last);
  const unfinished = pendingWork(run, worktree)
    .filter((change) => !isCovered(change.path, new Set(worktree.carried)))
    .map((change) => ({ path: change.path, version: change.after }));
  if (unfinished.length > 0)
    await origin.keep(recoveryRef(run.id), await origin.withFiles(last, unfinished), 'Unfinished work');
  if (tip !== null) await deleteBranch(origin, branch, tip);
  appendEvent(folder, { type: 'run_undone', recoveryRef: ref });
  return ref;
}
