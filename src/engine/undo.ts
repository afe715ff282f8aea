import { recoveryRef } from '../chain/layout.ts';
import { editsOf, workOf } from '../chain/queries.ts';
import { appendEvent, type ChainStore, chainFolder, loadRun } from '../chain/store.ts';
import { applyRevert, planRevert, type RevertPlan } from '../project/git/revert.ts';
import { UserError } from '../support/errors.ts';
import { withRun } from './locks.ts';
import { requireSnapshots } from './resume.ts';
import { recordLastEdits } from './stop.ts';
import { dropWorktree, refuseToDrop } from './worktree/drop.ts';
import { reversed } from './worktree/pending.ts';

export interface Undoing {
  plan: RevertPlan;
  /** Holds the tree as it was before the undo. Null where nothing was undone. */
  recoveryRef: string | null;
  /** Set for a project without git, whose refs are in this folder of ours. */
  privateGit?: string;
  /** Set for a run in a worktree, which is undone by dropping this branch. The plan then only says what was on it. */
  branch?: string;
}

/** Takes a run's edits back, if none conflicts and `confirm` agrees to the plan. */
export function undoRun(
  store: ChainStore,
  id: string,
  confirm: (plan: RevertPlan, branch?: string) => Promise<boolean>,
): Promise<Undoing> {
  return withRun(store, id, async (repository) => {
    const folder = chainFolder(store, id);
    const { run: found } = loadRun(folder);
    if (found.undone)
      throw new UserError(`Run ${id} is already undone. The tree from before that is at ${found.undone.recoveryRef}.`);
    await requireSnapshots(found, repository);
    const run = await recordLastEdits(folder, repository);
    if (run.worktree !== null) {
      const { branch } = run.worktree;
      const dropping = { origin: repository, folder, run, worktree: run.worktree };
      await refuseToDrop(dropping);
      const plan = { tree: run.tree, changes: workOf(run).map(reversed), conflicts: [] };
      return { plan, branch, recoveryRef: (await confirm(plan, branch)) ? await dropWorktree(dropping) : null };
    }

    const plan = await planRevert(repository, editsOf(run));
    const mixed = plan.changes.filter(({ path }) => run.shared.includes(path));
    plan.conflicts.push(
      ...mixed.map(({ path }) => ({ path, reason: "your edit of it cannot be told from the agent's" })),
    );
    if (plan.conflicts.length > 0 || plan.changes.length === 0 || !(await confirm(plan)))
      return { plan, recoveryRef: null };
    const ref = await repository.keep(recoveryRef(id), plan.tree, 'Before undo');
    await applyRevert(repository, plan);
    appendEvent(folder, { type: 'run_undone', recoveryRef: ref });
    const { storeFolder } = repository;
    return { plan, recoveryRef: ref, privateGit: storeFolder.includes('.neuralrelay') ? storeFolder : undefined };
  });
}
