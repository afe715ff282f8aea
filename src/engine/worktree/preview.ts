import { locate } from '../../project/git/location.ts';
import { surveyDeparture } from '../../project/worktrees/departure.ts';
import { worktreePath } from '../../project/worktrees/places.ts';
import type { Departure } from '../../protocol/worktree.ts';
import type { StartRequest } from '../start.ts';

export interface WorktreePreview extends Departure {
  /** With "ID" in place of the run's. */
  path: string;
  setUp: string | null;
}

/** Undefined for a run in the working tree. Refuses what a start would refuse at once, and writes nothing. */
export async function previewWorktree({ root, plan, worktree }: StartRequest): Promise<WorktreePreview | undefined> {
  if (worktree === undefined) return undefined;
  const { from, uncommitted } = await surveyDeparture(root, plan.settings.handoffDir, worktree);
  return {
    from,
    uncommitted,
    path: worktreePath(await locate(root), 'ID'),
    setUp: plan.settings.worktreeSetup ?? null,
  };
}
