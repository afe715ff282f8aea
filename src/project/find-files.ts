import { readdirSync } from 'node:fs';
import { join, resolve } from 'node:path';
import picomatch from 'picomatch';
import { orUndefined } from '../support/errors.ts';

const NEVER_SEARCHED = new Set(['node_modules', '.git', '.venv', '.neuralrelay']);

/** The absolute paths that a path or glob names, sorted. A plain path is given back whether or not it exists. */
export function findFiles(folder: string, pattern: string): string[] {
  const { base, glob, isGlob } = picomatch.scan(pattern);
  if (!isGlob) return [resolve(folder, pattern)];
  const start = resolve(folder, base);
  const depth = glob.includes('**') ? Number.POSITIVE_INFINITY : glob.split('/').length;
  const matches = picomatch(glob, { dot: true });
  return filesUnder(start, '', depth)
    .filter((path) => matches(path))
    .sort()
    .map((path) => join(start, path));
}

function filesUnder(start: string, prefix: string, depth: number): string[] {
  if (depth === 0) return [];
  const entries = orUndefined(() => readdirSync(join(start, prefix), { withFileTypes: true })) ?? [];
  return entries.flatMap((entry) => {
    if (!entry.isDirectory()) return [prefix + entry.name];
    return NEVER_SEARCHED.has(entry.name) ? [] : filesUnder(start, `${prefix}${entry.name}/`, depth - 1);
  });
}
