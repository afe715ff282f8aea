// Goes back into a run's worktree, which may have been removed by us or deleted by the user.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { savedRef } from '../../chain/layout.ts';
import type { Run } from '../../chain/run.ts';
import { carry } from '../../project/copy/carry.ts';
import { readRecord } from '../../project/copy/record.ts';
import { gitIn, printedId } from '../../project/git/command.ts';
import { setRef } from '../../project/git/refs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { applyRevert, planRevert } from '../../project/git/revert.ts';
import { isSameVersion } from '../../project/git/revert-file.ts';
import { carryClientSettings } from '../../project/worktrees/client-settings.ts';
import { commitAt, reconnect, removeWorktree, tipOf } from '../../project/worktrees/linked.ts';
import { readLabel, writeLabel } from '../../project/worktrees/places.ts';
import type { Worktree } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { StoppedEarly } from '../../support/stopped.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { RunContext } from '../context.ts';
import type { EngineOptions } from '../engine.ts';
import { refuseIfCheckedOut, returnToBranch } from './branch.ts';
import { checkOut, furnish, markReady } from './furnish.ts';
import { pendingWork, reversed } from './pending.ts';
import { headRef } from './retire.ts';
import { inWorktree, type WorktreePlace } from './session.ts';
import { refuseLeaks } from './verify.ts';

/** Whether the worktree is there and was made whole. One whose repository has moved is pointed at it again. */
export async function isStanding({ origin, path }: Pick<WorktreePlace, 'origin' | 'path'>): Promise<boolean> {
  if (!readLabel(path)?.furnishings || !existsSync(join(path, '.git'))) return false;
  await reconnect(origin, path);
  return true;
}

export async function reopenWorktree<T>(
  site: WorktreePlace,
  { run, worktree }: { run: Run; worktree: Worktree },
  options: Pick<EngineOptions, 'signal' | 'onPreparing'>,
  work: (session: RunContext) => Promise<T>,
): Promise<T> {
  const { origin, path, folder } = site;
  const { branch } = worktree;
  if (await isStanding(site)) {
    await returnToBranch(origin, worktree);
    carryClientSettings({ from: origin.treeRoot, to: path }, origin.prefix);
    // One that 2.0 made has its files, and no record of where its variables are to lead.
    if (!readRecord(path)) await carry(origin, path, { tree: worktree.firstCommit, ignored: [] });
    return inWorktree(site, options.signal, work);
  }

  await refuseIfCheckedOut(origin, worktree);
  if (existsSync(path) && readLabel(path)?.furnishings !== null)
    throw new UserError(
      `${oneLine(path)} is no longer the run's worktree. Move it away, and the worktree is made again.`,
    );
  options.onPreparing?.(`Making the worktree of ${branch} again.`);
  await removeWorktree(origin, path);
  try {
    writeLabel(path, { project: origin.root, chain: folder, furnishings: null });
    if ((await tipOf(origin, branch)) === null)
      await setRef(origin, `refs/heads/${branch}`, worktree.commit ?? worktree.firstCommit, null);
    await checkOut(site, branch);
    return await inWorktree(site, options.signal, async (session) => {
      const { repository } = session;
      const furnished = await furnish(site, session, options.onPreparing).catch((error: unknown) => {
        throw session.signal.aborted
          ? new StoppedEarly(`Run ${run.id} was stopped before it went on, and is as it was.`)
          : error;
      });
      const restored = [
        ...(await redoWork(repository, run, worktree)),
        ...(await restoreSaved(repository, run, worktree)),
      ];
      await refuseLeaks(site, repository);
      await markReady(site, repository, { ...furnished, restored });
      return work(session);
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
  if (paths.length === 0 || (await commitAt(path, 'HEAD')) !== (await commitAt(path, headRef(id)))) return [];
  const savedTree = await printedId(gitIn({ cwd: path })(['rev-parse', `refs/neuralrelay/${savedRef(id)}^{tree}`]));
  const tree = await repository.snapshot(paths);
  const [now, saved] = [await repository.list(tree), await repository.list(savedTree)];
  const changes = paths
    .map((file) => ({ path: file, before: now.get(file) ?? null, after: saved.get(file) ?? null }))
    .filter(({ before, after }) => !isSameVersion(before, after));
  await applyRevert(repository, { tree, changes, conflicts: [] });
  return paths;
}
