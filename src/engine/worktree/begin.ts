import { hasEvents } from '../../chain/store.ts';
import { setRef } from '../../project/git/refs.ts';
import type { Repository } from '../../project/git/repository.ts';
import { commitFiles } from '../../project/worktrees/commit.ts';
import { deleteBranch, removeWorktree, tipOf } from '../../project/worktrees/linked.ts';
import { type Furnishings, reservePath, writeLabel } from '../../project/worktrees/places.ts';
import type { Survey } from '../../project/worktrees/starting-point.ts';
import type { Plan } from '../../protocol/plan.ts';
import type { TreeId } from '../../protocol/tree.ts';
import { branchOf, type NewWorktree } from '../../protocol/worktree.ts';
import { UserError } from '../../support/errors.ts';
import { StoppedEarly } from '../../support/stopped.ts';
import type { RunContext } from '../context.ts';
import type { EngineOptions } from '../engine.ts';
import { checkOut, furnish, markReady } from './furnish.ts';
import { uncommittedMessage } from './message.ts';
import { inWorktree, rootIn, type WorktreePlace } from './session.ts';
import { refuseLeaks, verifyBase } from './verify.ts';

interface Beginning {
  origin: Repository;
  folder: string;
  id: string;
  plan: Plan;
  survey: Survey;
}

/**
 * Makes a run's branch and worktree, sees that the checks work there, and hands them to `work`. Whatever goes wrong
 * before that leaves neither behind.
 */
export async function beginInWorktree<T>(
  { origin, folder, id, plan, survey }: Beginning,
  options: Pick<EngineOptions, 'signal' | 'onPreparing'>,
  work: (session: RunContext, base: TreeId, worktree: NewWorktree) => Promise<T>,
): Promise<T> {
  const { paths, ...departure } = survey;
  const parent = departure.from.commit;
  const firstCommit = departure.uncommitted.included
    ? await commitFiles(origin.treeRoot, { parent, paths, message: uncommittedMessage(id) })
    : parent;
  const branch = branchOf(id);
  if (await tipOf(origin, branch)) throw new UserError(`There is a branch ${branch} already. Try again.`);

  const path = reservePath(origin, id);
  const site = { origin, path, folder, plan };
  try {
    writeLabel(path, { project: origin.root, chain: folder, furnishings: null });
    options.onPreparing?.(`Making a worktree on ${branch}.`);
    await setRef(origin, `refs/heads/${branch}`, firstCommit, null);
    await checkOut(site, branch);
    return await inWorktree(site, options.signal, async (session) => {
      const { base, carried, generated } = await prepare(site, session, options).catch((error: unknown) => {
        throw session.signal.aborted
          ? new StoppedEarly('The run was stopped before it began. Nothing was spent or left.')
          : error;
      });
      const root = rootIn(site);
      return work(session, base, { ...departure, path, root, branch, firstCommit, carried, generated });
    });
  } finally {
    if (!hasEvents(folder)) {
      await removeWorktree(origin, path);
      if ((await tipOf(origin, branch)) === firstCommit) await deleteBranch(origin, branch, firstCommit);
    }
  }
}

async function prepare(
  site: WorktreePlace,
  session: RunContext,
  { onPreparing }: Pick<EngineOptions, 'onPreparing'>,
): Promise<Furnishings & { base: TreeId }> {
  const furnished = await furnish(site, session, onPreparing);
  await refuseLeaks(site, session.repository);
  onPreparing?.('Running the checks there, before anything is spent.');
  const base = await session.repository.baseSnapshot();
  await verifyBase(site, session, base);
  return { base, ...(await markReady(site, session.repository, { ...furnished, restored: [] })) };
}
