// What a run's turns come to for the files that no snapshot holds: what the user is told, and what `undo` puts back.
import { posix } from 'node:path';
import type { ClosedTurn } from '../project/kept/turns.ts';
import { foldersAbove, toProjectPath } from '../project/tree-paths.ts';
import { isDirectory, isSameKept, type Loss, type LostFile } from '../protocol/kept.ts';
import { groupBy } from '../support/collections.ts';

const PATHS_NAMED = 3;

export function lostFiles(turns: readonly ClosedTurn[]): LostFile[] {
  const changes = turns.flatMap(({ changes, number, stage }) =>
    changes.map((one) => ({ ...one, turn: number, stage })),
  );
  return [...groupBy(changes, ({ path }) => path).values()].flatMap((all): LostFile[] => {
    const first = all.findIndex(({ harmless, before }) => !harmless && before !== null);
    const history = first === -1 ? [] : all.slice(first);
    const last = history.at(-1);
    // The run's last changes, back to where someone else had a hand in it.
    const ownFrom = history.findLastIndex(({ before }, at) => {
      const previous = history[at - 1];
      return previous === undefined || previous.by === 'unknown' || !isSameKept(previous.after, before);
    });
    const isOwn = last?.by !== 'unknown' && Boolean(history[ownFrom]?.before);
    const source = isOwn
      ? history[ownFrom]
      : (history.find(({ by, before }) => by !== 'unknown' && before) ?? history[0]);
    if (!last || !source?.before || (isSameKept(source.before, last.after) && source.before.hash !== null)) return [];
    const { path, before, turn, stage, anchor } = source;
    return [{ path, before, turn, stage, anchor, after: last.after, by: isOwn ? source.by : 'unknown' }];
  });
}

/** One for each top folder and fate. `earlier` gives a turn's folder, as it is to be shown. */
export function summariseLosses(lost: readonly LostFile[], prefix: string, earlier: (turn: number) => string): Loss[] {
  const files = lost.filter(({ before }) => !isDirectory(before));
  const filled = new Set(lost.flatMap(({ path }) => foldersAbove(path)));
  const empty = lost.filter(({ path, before }) => isDirectory(before) && !filled.has(path));
  const topOf = (path: string): string => /^(\.\.\/)*[^/]*\//.exec(toProjectPath(prefix, path))?.[0] ?? '';
  const tops = new Set(files.map(({ path }) => topOf(path)));
  const shown = [...files, ...empty.filter(({ path }) => !tops.has(topOf(`${path}/`)))];
  const fateOf = ({ path, after, before, by, turn }: LostFile): string =>
    JSON.stringify([topOf(path), after === null, before.hash === null, by, turn]);
  return [...groupBy(shown, fateOf).values()]
    .map((group): Loss => {
      const paths = group
        .map(({ path, before }) => toProjectPath(prefix, path) + (isDirectory(before) ? '/' : ''))
        .toSorted();
      const { by, stage, after, before, turn } = group[0];
      const shared = foldersAbove(paths[0] ?? '').findLast((folder) => paths.at(-1)?.startsWith(`${folder}/`));
      const where = { paths: paths.slice(0, PATHS_NAMED), folder: `${shared ?? '.'}/`, files: paths.length };
      const copies = before.hash ? posix.join(earlier(turn), prefix, '/') : null;
      return { ...where, change: after === null ? 'removed' : 'overwritten', by, stage, earlier: copies };
    })
    .toSorted((a, b) => Number(a.by === 'unknown') - Number(b.by === 'unknown') || b.files - a.files);
}
