import type { FileChange, TreeId } from '../../protocol/tree.ts';
import { groupBy } from '../../support/collections.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import type { Repository } from './repository.ts';
import { isSameVersion, revertFile } from './revert-file.ts';
import { type Conflict, findObstacles, writeChanges } from './working-files.ts';

export interface RevertPlan {
  /** The snapshot that the plan was made on. It holds every file that the plan would touch, ignored or not. */
  tree: TreeId;
  /** What will happen to the working tree. */
  changes: FileChange[];
  conflicts: Conflict[];
}

const PATHS_SHOWN = 10;

/** Works out how to take back a run's edits, given oldest batch first, and keep everybody else's. Touches nothing. */
export async function planRevert(repository: Repository, edits: FileChange[][]): Promise<RevertPlan> {
  const editsByPath = groupBy(edits.flat(), ({ path }) => path);
  const paths = [...editsByPath.keys()].toSorted();
  const tree = await repository.snapshot(paths);
  const files = await repository.list(tree);

  const changes: FileChange[] = [];
  const conflicts: Conflict[] = [];
  for (const path of paths) {
    const current = files.get(path) ?? null;
    const result = await revertFile(repository, editsByPath.get(path) ?? [], current);
    if ('conflict' in result) conflicts.push({ path, reason: result.conflict });
    else if (!isSameVersion(current, result.version)) changes.push({ path, before: current, after: result.version });
  }
  const obstacles = findObstacles(repository, changes);
  const blocked = new Set(obstacles.map(({ path }) => path));
  return { tree, changes: changes.filter(({ path }) => !blocked.has(path)), conflicts: [...conflicts, ...obstacles] };
}

/** Carries out the whole plan, or refuses and writes nothing. */
export async function applyRevert(repository: Repository, plan: RevertPlan): Promise<void> {
  refuseConflicts(plan.conflicts);
  const files = await repository.list(await repository.snapshot(plan.changes.map(({ path }) => path)));
  const stale = plan.changes.filter(({ path, before }) => !isSameVersion(files.get(path) ?? null, before));
  if (stale.length > 0) {
    const paths = stale.map(({ path }) => oneLine(path));
    throw new UserError(
      `Nothing was undone, because ${listSome(paths, PATHS_SHOWN)} changed after the undo was planned. Run it again.`,
    );
  }
  refuseConflicts(findObstacles(repository, plan.changes));
  await writeChanges(repository, plan.changes);
}

function refuseConflicts(conflicts: readonly Conflict[]): void {
  if (conflicts.length === 0) return;
  const lines = conflicts.map(({ path, reason }) => `  ${oneLine(`${path}: ${reason}`)}`);
  throw new UserError(
    [
      'Nothing was undone, because later work would be lost:',
      ...lines,
      'Put these back by hand, then undo again.',
    ].join('\n'),
  );
}

export function reversed({ path, before, after }: FileChange): FileChange {
  return { path, before: after, after: before };
}
