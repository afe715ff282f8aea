// Which line of a diff a mark belongs to. The dashboard's page bundles this too, so it uses nothing of Node.
import type { DiffLine } from '../../project/hunks.ts';

/** A place in the diff that is shown. */
export interface DiffPlace {
  path: string;
  /** Counted in the file after the change; or before it, for a line that is `removed`. */
  line?: number;
  removed?: boolean;
  span?: number;
  /** In place of `line`: the one that was named, in a version of the file that differs there. */
  was?: number;
}

/** Tells what a line is numbered once this patch is applied. Undefined for one that it changes. */
export function carrier(patch: readonly DiffLine[]): (line: number) => number | undefined {
  const removed = patch.flatMap(({ kind, before = 0 }) => (kind === 'removed' ? before : []));
  const added = patch.flatMap(({ kind, after = 0 }) => (kind === 'added' ? after : []));
  return (line) => {
    if (removed.includes(line)) return undefined;
    const kept = line - removed.filter((one) => one < line).length;
    return added.reduce((at, one) => (one <= at ? at + 1 : at), kept);
  };
}

/** Finds the row that shows a place's line, if any does. */
export function rowFinder(rows: readonly DiffLine[]): (place: Omit<DiffPlace, 'path'>) => number | undefined {
  const before = new Map(rows.map((row, index) => [row.before, index]));
  const after = new Map(rows.map((row, index) => [row.after, index]));
  return ({ line, removed }) => (line === undefined ? undefined : (removed ? before : after).get(line));
}

export interface Placed<Mark> {
  /** Those that have no line among the rows. */
  head: Mark[];
  /** By the row that they follow, which is the last of their lines. */
  below: Map<number, Mark[]>;
}

/** Each of one file's marks goes to exactly one place. */
export function placeMarks<Mark extends DiffPlace>(rows: readonly DiffLine[], marks: readonly Mark[]): Placed<Mark> {
  const rowOf = rowFinder(rows);
  const placed: Placed<Mark> = { head: [], below: new Map() };
  for (const mark of marks) {
    const { line, span = 1 } = mark;
    const row = rowOf({ ...mark, line: line && line + span - 1 }) ?? rowOf(mark);
    if (row === undefined) placed.head.push(mark);
    else placed.below.set(row, [...(placed.below.get(row) ?? []), mark]);
  }
  return placed;
}
