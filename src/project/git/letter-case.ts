// On a disk that ignores case, as those of macOS and Windows do, a file that has been renamed from `a.js` to `A.js` is
// still found by its old name.
import { posix } from 'node:path';
import { groupBy } from '../../support/collections.ts';
import { foldersAbove, namesAt } from './paths.ts';

export function withoutCase(path: string): string {
  return path.toLowerCase();
}

/** Those of `paths` that differ from another of them only in case, and that are not spelt so on disk. */
export function formerSpellings(top: string, paths: Iterable<string>): Set<string> {
  const twins = [...groupBy(new Set(paths), withoutCase).values()].filter((group) => group.length > 1);
  return new Set(twins.flat().filter((path) => ![...foldersAbove(path), path].every((one) => isSpeltSo(top, one))));
}

function isSpeltSo(top: string, path: string): boolean {
  // macOS may store an accent apart from its letter, and git joins the two.
  return namesAt(top, posix.dirname(path)).some((name) => name.normalize() === posix.basename(path).normalize());
}
