// Which of the changes that a run saw its undo is to take back.
import type { Run } from '../chain/run.ts';
import type { TracedChange } from '../protocol/tree.ts';
import { groupBy } from '../support/collections.ts';
import { isOutput } from './attribution.ts';

export interface Undoable {
  /** Oldest first for each file. */
  edits: TracedChange[];
  /** The changes that stay, because they may be the user's. */
  doubtful: TracedChange[];
  /** The files that others had a hand in while the run was changing them. Such a file holds up no other. */
  lenient: Set<string>;
}

/** `isDisowned` is for the files of which the user has said that no change in doubt is theirs. */
export function undoable(run: Run, isDisowned: (path: string) => boolean): Undoable {
  const found: Undoable = { edits: [], doubtful: [], lenient: new Set() };
  for (const [path, trail] of groupBy(run.trail, (change) => change.path)) {
    const output = isOutput(run, trail[0]);
    // What came to be while the checks ran stays. It may be the user's, so it comes back if an agent did away with it.
    const own = trail.filter(({ by, before, inDoubt }) =>
      output ? by === 'agent' && before !== null && !inDoubt : by === 'agent' || (by === 'checks' && before !== null),
    );
    if (own[0] === undefined) continue;
    for (const change of own) (change.inDoubt && !isDisowned(path) ? found.doubtful : found.edits).push(change);
    const isMixed = trail.slice(trail.indexOf(own[0])).some(({ by, inDoubt }) => by !== 'agent' || inDoubt);
    if (isMixed || run.byproducts.includes(path)) found.lenient.add(path);
  }
  return found;
}
