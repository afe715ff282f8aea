import { editsOf, workOf } from '../../chain/queries.ts';
import type { Run } from '../../chain/run.ts';
import { type FileChange, netChanges } from '../../protocol/tree.ts';
import type { Worktree } from '../../protocol/worktree.ts';

/** The agents' work that the branch does not have yet. */
export function pendingWork(run: Run, { committedEdits, leftOut }: Worktree): FileChange[] {
  const earlier = workOf(run).filter(({ path }) => leftOut.includes(path));
  const since = editsOf(run).slice(committedEdits).flat();
  return netChanges([...earlier, ...since]);
}

export function reversed({ path, before, after }: FileChange): FileChange {
  return { path, before: after, after: before };
}
