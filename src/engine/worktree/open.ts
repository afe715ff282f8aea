// Makes a run's worktree, and goes back into it. It may since have been removed by us, or deleted by the user.
import { existsSync } from 'node:fs';
import { savedRef } from '../../chain/layout.ts';
import type { Run } from '../../chain/run.ts';
import { hasEvents } from '../../chain/store.ts';
import { carry } from '../../project/copy/carry.ts';
import { readRecord } from '../../project/copy/record.ts';
import type { Repository } from '../../project/git/repository.ts';
import { applyRevert, planRevert } from '../../project/git/revert.ts';
import { isSameVersion } from '../../project/git/revert-file.ts';
import { carryClientSettings } from '../../project/worktrees/client-settings.ts';
import { commitFiles } from '../../project/worktrees/commit.ts';
import { commitAt, deleteBranch, removeWorktree, tipOf } from '../../project/worktrees/linked.ts';
import { readLabel, reservePath } from '../../project/worktrees/places.ts';
import type { PlannedStart } from '../../project/worktrees/starting-point.ts';
import { reversed, type TreeId } from '../../protocol/tree.ts';
import { branchOf, type NewWorktree, type Worktree } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { EngineOptions, RunContext } from '../engine.ts';
import { pendingWork, refuseIfCheckedOut, returnToBranch } from './branch.ts';
import { provenBase, refuseLeaks } from './fitness.ts';
import { uncommittedMessage } from './message.ts';
import { inWorktree, isIntact, rootIn, type WorktreePlace } from './place.ts';
import { checkOut, prepareWorktree } from './prepare.ts';
import { headRef } from './remove.ts';

/**
 * Makes a run's branch and worktree, sees that the checks work there, and hands them to `work`. Whatever goes wrong
 * before that leaves neither behind.
 */
export async function beginInWorktree<T>(
  { id, start, isGiven, ...run }: Omit<WorktreePlace, 'path'> & { id: string; start: PlannedStart; isGiven: boolean },
  { signal, onPreparing }: EngineOptions,
  work: (context: RunContext, base: TreeId, worktree: NewWorktree) => Promise<T>,
): Promise<T> {
  const { origin, folder } = run;
  const { paths, from, uncommitted } = start;
  const firstCommit = uncommitted.included
    ? await commitFiles(origin.treeRoot, { parent: from.commit, paths, message: uncommittedMessage(id) })
    : from.commit;
  const branch = branchOf(id);
  if (await tipOf(origin, branch)) throw new UserError(`There is a branch ${branch} already. Try again.`);

  const path = reservePath(origin, id);
  const place = { ...run, path };
  const ifStopped = 'The run was stopped before it began. Nothing was spent or left.';
  try {
    onPreparing?.(`Making a worktree on ${branch}.`);
    await checkOut(place, branch, firstCommit);
    return await inWorktree(place, signal, async (context) => {
      const { base, carried, generated } = await prepareWorktree(context, { onPreparing, ifStopped }, async () => {
        await refuseLeaks(context);
        // A given change may well fail its checks. They are run in a copy, beside its base's.
        if (isGiven) return { base: await context.repository.baseSnapshot(), restored: [] };
        onPreparing?.('Running the checks there, before anything is spent.');
        return { base: await provenBase(context), restored: [] };
      });
      const root = rootIn(place);
      return work(context, base, { from, uncommitted, path, root, branch, firstCommit, carried, generated });
    });
  } finally {
    if (!hasEvents(folder)) {
      await removeWorktree(origin, path);
      if ((await tipOf(origin, branch)) === firstCommit) await deleteBranch(origin, branch, firstCommit);
    }
  }
}

export async function reopenWorktree<T>(
  place: WorktreePlace,
  { run, worktree }: { run: Run; worktree: Worktree },
  { signal, onPreparing }: EngineOptions,
  work: (context: RunContext) => Promise<T>,
): Promise<T> {
  const { origin, path } = place;
  const { branch } = worktree;
  if (await isIntact(place)) {
    await returnToBranch(origin, worktree);
    carryClientSettings({ from: origin.treeRoot, to: path }, origin.prefix);
    // One that 2.0 made has its files, and no record of where its variables are to lead.
    if (!readRecord(path)) await carry(origin, path, { tree: worktree.firstCommit, ignored: [] });
    return inWorktree(place, signal, work);
  }

  await refuseIfCheckedOut(origin, worktree);
  if (existsSync(path) && readLabel(path)?.furnishings !== null)
    throw new UserError(
      `${oneLine(path)} is no longer the run's worktree. Move it away, and the worktree is made again.`,
    );
  onPreparing?.(`Making the worktree of ${branch} again.`);
  await removeWorktree(origin, path);
  const ifStopped = `Run ${run.id} was stopped before it went on, and is as it was.`;
  try {
    const startAt = (await tipOf(origin, branch)) === null ? (worktree.commit ?? worktree.firstCommit) : null;
    if (startAt !== null) await origin.restoreCommit(startAt);
    await checkOut(place, branch, startAt);
    return await inWorktree(place, signal, async (context) => {
      await prepareWorktree(context, { onPreparing, ifStopped }, async () => {
        const redone = await redoWork(context.repository, run, worktree);
        const saved = await restoreSaved(context.repository, run, worktree);
        await refuseLeaks(context);
        return { restored: [...redone, ...saved] };
      });
      return work(context);
    });
  } catch (error) {
    if (readLabel(path)?.furnishings === null) await removeWorktree(origin, path);
    throw error;
  }
}

/** Applies the agents' uncommitted work from the snapshots, to the branch as it is now. */
async function redoWork(repository: Repository, run: Run, worktree: Worktree): Promise<string[]> {
  const plan = await planRevert(repository, [pendingWork(run, worktree).map(reversed)]);
  if (plan.conflicts.length > 0) {
    const paths = plan.conflicts.map(({ path }) => oneLine(path));
    const expected = (worktree.commit ?? worktree.firstCommit).slice(0, 12);
    throw new UserError(
      `The run's uncommitted work on ${listSome(paths, 5)} no longer fits ${worktree.branch}. Rename that branch, and the run goes on from ${expected}.`,
    );
  }
  await applyRevert(repository, plan);
  return plan.changes.map(({ path }) => path);
}

/** Puts back what was saved when the folder was removed. If the branch has moved since, that stays in its ref. */
async function restoreSaved(repository: Repository, { id }: Run, { path, removed }: Worktree): Promise<string[]> {
  const paths = removed?.saved ?? [];
  if (paths.length === 0) return [];
  const [head, left] = await Promise.all([repository.kept(headRef(id)), repository.kept(savedRef(id))]);
  if (left === undefined || (await commitAt(path, 'HEAD')) !== head?.commit) return [];
  const tree = await repository.snapshot(paths);
  const [now, saved] = [await repository.list(tree), await repository.list(left.tree)];
  const changes = paths
    .map((file) => ({ path: file, before: now.get(file) ?? null, after: saved.get(file) ?? null }))
    .filter(({ before, after }) => !isSameVersion(before, after));
  await applyRevert(repository, { tree, changes, conflicts: [] });
  return paths;
}
