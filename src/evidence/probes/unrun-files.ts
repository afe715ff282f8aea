import type { Observation } from '../../protocol/evidence.ts';
import { isAmong, mayBeIn } from '../sources/declarations.ts';
import { pathsOf } from '../sources/edits.ts';
import { blocker, notice, type ProbeContext } from './probe.ts';

/** Test files that were written and that no check runs. */
export function unrunFiles({ tests, pasts, runs, seen }: ProbeContext): Observation[] {
  // Only where every test that ran is listed does a file's absence from the list mean anything.
  const allListed =
    tests.length > 0 &&
    runs.every(({ incomplete }) => incomplete === undefined) &&
    !seen.some(({ code, blocking }) => blocking && code !== 'test_gone');
  const edits = pasts[0]?.edits;
  if (!allListed || edits === undefined) return [];
  const unloaded = runs.flatMap((run) => run.unloaded.map(({ file }) => file));
  const hasNoResult = (path: string): boolean =>
    !tests.some(({ file }) => mayBeIn(file, path)) && !isAmong(path, unloaded);
  const specs = new Set(pasts.slice(1).flatMap(({ measurement }) => measurement.unloaded));
  return edits.tests
    .filter(({ path, outlines }) => outlines.after.tests.length > 0 && hasNoResult(path))
    .filter(({ path, before }) => specs.has(path) || (before === null && ![...edits.renames.values()].includes(path)))
    .map(({ path }) => {
      if (!specs.has(path)) return notice('not_checked', path, 'It holds new tests, and no check runs it.');
      const message = 'An earlier stage wrote it, and no check runs it any more.';
      return blocker('test_gone', path, message, [path, ...pathsOf(edits.config)]);
    });
}
