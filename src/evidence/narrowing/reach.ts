import picomatch from 'picomatch';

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

/** The files that the earlier paths took in and the present ones do not. No path at all stands for every file. */
export function filesDropped(before: readonly string[], after: readonly string[], files: readonly string[]): string[] {
  const reach = (paths: readonly string[]): string[] =>
    (paths.length === 0 ? ['.'] : paths).flatMap((path) => filesUnder(path, files));
  const kept = new Set(reach(after));
  return [...new Set(reach(before))].filter((file) => !kept.has(file));
}
