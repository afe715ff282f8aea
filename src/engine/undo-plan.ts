// What the undo of a run in the working tree would do.
import type { Run } from '../chain/run.ts';
import { undoable } from '../pipeline/undoing.ts';
import { differs } from '../project/git/modes.ts';
import type { Repository } from '../project/git/repository.ts';
import { planRevert, type RevertPlan } from '../project/git/revert.ts';
import { isSameVersion } from '../project/git/revert-file.ts';
import { isAmongTargets } from '../project/shell/writes.ts';
import { changeType, type FileVersion, type TracedChange } from '../protocol/tree.ts';
import { UserError } from '../support/errors.ts';
import { oneLine } from '../support/text.ts';
import { type IgnoredUndo, ignoredLostBy } from './kept/undo.ts';

/** A file in which some of what the run saw stays. `inDoubt` where the user may have that taken back too. */
export interface KeptFile {
  path: string;
  reason: string;
  inDoubt: boolean;
}

export interface UndoPlan extends RevertPlan {
  kept?: KeptFile[];
  ignored: IgnoredUndo;
  /** The commit of the user's that has the run's change. An undo leaves their history alone. */
  committedAs?: string;
}

/** `also` are the files and folders whose changes in doubt are to go too. Of a run that is undone, only those are left. */
export async function planUndo(repository: Repository, run: Run, also: readonly string[] = []): Promise<UndoPlan> {
  const left = run.undone?.kept;
  const isLeft = ({ path }: { path: string }): boolean =>
    left?.some((file) => file === path || (path.endsWith('/') && file.startsWith(path))) ?? true;
  const planFor = (isDisowned: (path: string) => boolean): Promise<RevertPlan> => {
    const { edits, lenient } = undoable(run, isDisowned);
    const wanted = edits.filter((edit) => isLeft(edit) && (left === undefined || isDisowned(edit.path)));
    return planRevert(repository, [wanted], { modes: run.modes.filter(isLeft), lenient });
  };
  const doubtful = undoable(run, () => false).doubtful.filter(isLeft);
  const ignored = await ignoredLostBy(repository, run.id);
  const isDisowned = disowning(also, [...doubtful.map(({ path }) => path), ...ignored.paths]);
  const plan = { ...(await planFor(isDisowned)), ignored: await ignored.plan(isDisowned, left !== undefined) };
  const kept = new Map(plan.partly?.map((conflict) => [conflict.path, { ...conflict, inDoubt: false }]));
  if (doubtful.length === 0) return { ...plan, kept: [...kept.values()] };

  const results = ({ changes }: RevertPlan): Map<string, FileVersion | null> =>
    new Map(changes.map(({ path, after }) => [path, after]));
  const fullest = await planFor(() => true);
  const [planned, possible] = [results(plan), results(fullest)];
  for (const conflict of fullest.partly ?? []) kept.set(conflict.path, { ...conflict, inDoubt: false });
  for (const change of doubtful) {
    const [now, atMost] = [planned.get(change.path), possible.get(change.path)];
    const wouldDiffer = now === undefined || atMost === undefined ? now !== atMost : !isSameVersion(now, atMost);
    const overlap = plan.partly?.find(({ path }) => path === change.path)?.reason;
    const reason = doubtAbout(change) + (overlap ? `; ${overlap}` : '');
    if (wouldDiffer) kept.set(change.path, { path: change.path, reason, inDoubt: true });
  }
  return { ...plan, kept: [...kept.values()].toSorted((a, b) => (a.path < b.path ? -1 : 1)) };
}

export function doesSomething(repository: Repository, { changes, modes = [], ignored }: UndoPlan): boolean {
  return changes.length + ignored.restored.length > 0 || modes.some((mode) => differs(repository, mode));
}

function disowning(also: readonly string[], doubtful: readonly string[]): (path: string) => boolean {
  const tests = also.map((written) => {
    const isMeant = isAmongTargets([written.replace(/^\.(\/|$)|\/+$/g, '')]);
    if (written !== '' && doubtful.some(isMeant)) return isMeant;
    throw new UserError(
      `--also: no change to "${oneLine(written, 200)}" is in doubt. Give a path that undo lists as kept, from the project's root.`,
    );
  });
  return (path) => tests.some((isMeant) => isMeant(path));
}

function doubtAbout(change: TracedChange): string {
  return `${changeType(change)} while ${change.by === 'checks' ? 'the checks ran' : 'an agent was at work'}, perhaps by you`;
}
