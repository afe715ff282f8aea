// Whether the working tree is still the one that the run was working on.
import { workOf } from '../chain/queries.ts';
import { type Reason, type Run, TREE_MOVED } from '../chain/run.ts';
import type { FileChange } from '../protocol/tree.ts';
import { listSome, oneLine } from '../support/text.ts';

/** What has happened since the run last looked at the tree. */
export interface TreeNews {
  conflicted: string[];
  /** Git's commands that put other files in a tree. */
  moves: string[];
  changes: FileChange[];
  /** The files that differ from HEAD. Needed only where there are moves. */
  dirty: ReadonlySet<string>;
  /** Whether the run was halted meanwhile, so that the user has seen the tree and told it to go on. */
  wasHalted: boolean;
}

export function conflictsText(conflicted: readonly string[]): string {
  return `Git is in the middle of a merge, with conflicts in ${names(conflicted)}.`;
}

/** Why the run must not go on in the tree as it is. */
export function movedReason(run: Run, news: TreeNews): Reason | undefined {
  const what = news.conflicted.length > 0 ? conflictsText(news.conflicted) : (byGit(run, news) ?? takenBack(run, news));
  if (what === undefined) return undefined;
  return {
    code: TREE_MOVED,
    message: `${what}\nNothing more is spent until the tree is put back, or you approve it as it is.`,
  };
}

function byGit(run: Run, { moves, changes, dirty, wasHalted }: TreeNews): string | undefined {
  const replaced = changes.map(({ path }) => path).filter((path) => !dirty.has(path));
  // Edits that no snapshot has yet would leave no trace of having gone.
  if (moves.length === 0 || (replaced.length === 0 && (wasHalted || !isWriting(run)))) return undefined;
  const commands = moves.slice(-3).map((move) => oneLine(move, 100));
  const effect = replaced.length > 0 ? ` That replaced or removed ${names(replaced)}.` : '';
  return `Git changed the working tree under the run (${commands.join('; ')}).${effect}`;
}

/** As by `git restore` or `git clean`, which git keeps no log of. */
function takenBack(run: Run, { changes, wasHalted }: TreeNews): string | undefined {
  const work = new Map(workOf(run).map(({ path, before }) => [path, before?.blob]));
  for (const { path } of run.trimming.unwritten?.changes ?? []) work.delete(path);
  const gone = changes.filter(({ path, after }) => work.has(path) && work.get(path) === after?.blob);
  // An agent may take back an edit of its own, and at a pause the user may drop one that they do not want.
  if (gone.length === 0 || isWriting(run) || (wasHalted && gone.length < work.size)) return undefined;
  return `The agents' work is no longer in the tree: ${names(gone.map(({ path }) => path))}.`;
}

function isWriting(run: Run): boolean {
  return (run.unobserved ?? []).some(({ effect, ran }) => ran && effect !== 'none');
}

function names(paths: readonly string[]): string {
  return oneLine(listSome(paths, 5), 400);
}
