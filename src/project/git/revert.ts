import type { FileChange, FileVersion, ModeChange, TreeId } from '../../protocol/tree.ts';
import { groupBy, unique } from '../../support/collections.ts';
import { UserError } from '../../support/errors.ts';
import { listSome, oneLine } from '../../support/text.ts';
import { linesDropped } from '../hunks.ts';
import { showCommand } from './blobs.ts';
import { modeAt } from './modes.ts';
import type { Repository } from './repository.ts';
import { isSameVersion, joinConsecutive, revertFile } from './revert-file.ts';
import { type Conflict, findObstacles, writeChanges } from './working-files.ts';

export interface RevertPlan {
  /** The snapshot that the plan was made on. It holds every file that the plan would touch, ignored or not. */
  tree: TreeId;
  /** What will happen to the working tree. */
  changes: FileChange[];
  /** Permissions and empty folders to put back. */
  modes?: ModeChange[];
  conflicts: Conflict[];
  /** The files that keep some of the edits, and why. */
  partly?: Conflict[];
}

export interface RevertOptions {
  /** Oldest first. */
  modes?: readonly ModeChange[];
  /** Files that go back as far as they can, where a conflict in any other stops everything. */
  lenient?: ReadonlySet<string>;
}

const PATHS_SHOWN = 10;

/** Works out how to take back a run's edits, given oldest batch first, and keep everybody else's. Touches nothing. */
export async function planRevert(
  repository: Repository,
  edits: FileChange[][],
  { modes = [], lenient = new Set() }: RevertOptions = {},
): Promise<RevertPlan> {
  const editsByPath = groupBy(edits.flat(), ({ path }) => path);
  const paths = [...editsByPath.keys()].toSorted();
  const tree = await repository.snapshot(paths);
  const files = await repository.list(tree);

  const changes: FileChange[] = [];
  const failures: Conflict[] = [];
  for (const path of paths) {
    const [own, current] = [editsByPath.get(path) ?? [], files.get(path) ?? null];
    const result = await revertFile(repository, own, current);
    if ('conflict' in result && !lenient.has(path)) {
      failures.push({ path, reason: result.conflict });
      continue;
    }
    const after = 'version' in result ? result.version : await revertLatest(repository, own, current);
    if ('conflict' in result)
      failures.push({ path, reason: result.conflict + (await whereTheRestIs(repository, own, after)) });
    if (!isSameVersion(current, after)) changes.push({ path, before: current, after });
  }
  const obstacles = findObstacles(repository, changes);
  const blocked = new Set(obstacles.map(({ path }) => path));
  const partly = [...failures, ...obstacles].filter(({ path }) => lenient.has(path));
  return {
    tree,
    changes: changes.filter(({ path }) => !blocked.has(path)),
    modes: revertModes(repository, modes),
    conflicts: [...failures, ...obstacles].filter(({ path }) => !lenient.has(path)),
    partly,
  };
}

/** Takes back as many of the latest edits as can be. */
async function revertLatest(
  repository: Repository,
  edits: FileChange[],
  current: FileVersion | null,
): Promise<FileVersion | null> {
  for (let from = 1; from < edits.length; from++) {
    const result = await revertFile(repository, edits.slice(from), current);
    if ('version' in result) return result.version;
  }
  return current;
}

/** How to see each version that someone else left, and that has lines which do not come back. */
async function whereTheRestIs(
  repository: Repository,
  edits: FileChange[],
  result: FileVersion | null,
): Promise<string> {
  const versions = joinConsecutive(edits).flatMap(({ before }) => before ?? []);
  const patches = await repository.patch(
    versions.map((before) => ({ path: '', before, after: result })),
    { context: 0 },
  );
  const commands = versions.flatMap(({ blob }, at) =>
    patches[at]?.binary || linesDropped(patches[at]?.text ?? '').length > 0 ? showCommand(repository, blob) : [],
  );
  return commands.length > 0 ? `. To see what does not come back: ${unique(commands).join('; ')}` : '';
}

/** Permissions that were set after the run stay. A folder that it filled may have been filled further, or emptied. */
function revertModes(repository: Repository, modes: readonly ModeChange[]): ModeChange[] {
  return [...groupBy(modes, ({ path }) => path)].flatMap(([path, changes]) => {
    const [original, left, now] = [changes[0]?.before ?? null, changes.at(-1)?.after ?? null, modeAt(repository, path)];
    const isAsLeft = now === left || now === original;
    return isAsLeft && (original ?? now) !== null ? [{ path, before: now, after: original }] : [];
  });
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
  await writeChanges(repository, plan.changes, plan.modes);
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
