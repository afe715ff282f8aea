import { posix } from 'node:path';
import picomatch from 'picomatch';
import { surplus, unique } from '../../support/collections.ts';
import { listSome } from '../../support/text.ts';

/** The files that a tool given this path or pattern would take in. `files` are paths from where the tool runs. */
export function filesUnder(pattern: string, files: readonly string[]): string[] {
  const glob = pattern.replace(/^(<rootDir>|\.)?\//, '').replace(/\/?\.\.\.$|\/$/, '');
  if (glob === '' || glob === '.') return [...files];
  const matches = picomatch([glob, `${glob}/**`], { dot: true, nonegate: true });
  return files.filter((file) => matches(file));
}

/** Patterns for leaving files out also match at any depth, and some tools read them as regular expressions. */
export function filesLeftOutBy(pattern: string, files: readonly string[]): string[] {
  const plain = pattern.replace(/^[!^]+|\$$|\\/g, '');
  if (plain === '') return [];
  return [...new Set([...filesUnder(plain, files), ...filesUnder(`**/${plain.replace(/^\.?\//, '')}`, files)])];
}

/** A clause on the files that the earlier paths took in and the present ones do not. No path stands for every file. */
export function reachLosses(before: readonly string[], after: readonly string[], files: readonly string[]): string[] {
  const reach = (paths: readonly string[]): string[] =>
    (paths.length === 0 ? ['.'] : paths).flatMap((path) => filesUnder(path, files));
  const dropped = surplus(unique(reach(before)), reach(after), String);
  return dropped.length === 0 ? [] : [`it no longer covers ${listSome(dropped, 3)}`];
}

/** Those of these paths that lie in a folder, from there. */
export function seenFrom(folder: string, paths: readonly string[]): string[] {
  return paths.map((path) => posix.relative(folder, path)).filter((path) => !path.startsWith('../'));
}
