// A project's files in few words.
import { posix } from 'node:path';
import { SPECIMEN } from '../../evidence/probes/trees.ts';
import { isCode, kindOf } from '../../project/files.ts';
import { groupBy } from '../../support/collections.ts';
import { clip } from '../../support/text.ts';

/** How deep folders are told apart, and how many files of each are named: the fullest first. */
const DETAILS = [
  { depth: 9, names: 60 },
  { depth: 9, names: 12 },
  { depth: 3, names: 12 },
  { depth: 2, names: 12 },
  { depth: 3, names: 30, onlySource: true },
  { depth: 3, names: 0 },
  { depth: 2, names: 0 },
  { depth: 1, names: 0 },
];
const NAMED_AT_TOP = 20;
const LONGEST_NAME = 60;

/** A line for each folder, in as much detail as fits. */
export function fileTree(paths: readonly string[], budgetBytes: number): string {
  const own = paths.filter((path) => !path.startsWith('../')).sort();
  let lines: string[] = [];
  for (const { depth, names, onlySource } of DETAILS) {
    const folders = groupBy(own, (path) => folderOf(path, depth));
    if (folders.size > budgetBytes / 4 && depth > 1) continue;
    lines = [...folders.keys()].sort().map((folder) => {
      const files = folders.get(folder) ?? [];
      return folderLine(folder, files, onlySource && !files.some(isSource) ? 0 : names);
    });
    if (Buffer.byteLength(lines.join('\n')) <= budgetBytes) return lines.join('\n');
  }
  let room = budgetBytes - 30;
  const fitting = lines.filter((line) => {
    room -= Buffer.byteLength(line) + 1;
    return room >= 0;
  });
  return [...fitting, `and ${lines.length - fitting.length} more folders`].join('\n');
}

function isSource(path: string): boolean {
  return isCode(path) && kindOf(path) === 'source' && !SPECIMEN.test(path);
}

/** What is in a hidden folder is seldom the work, so it gets one line. */
function folderOf(path: string, depth: number): string {
  const steps = path.split('/').slice(0, -1);
  return steps.slice(0, path.startsWith('.') ? 1 : depth).join('/');
}

function folderLine(folder: string, paths: readonly string[], most: number): string {
  const rank = (name: string): number => (name.startsWith('.') ? 2 : isCode(name) ? 0 : 1);
  const names = paths
    .filter((path) => posix.dirname(path) === (folder || '.'))
    .map((path) => posix.basename(path))
    .toSorted((a, b) => rank(a) - rank(b))
    .slice(0, folder === '' ? Math.max(most, NAMED_AT_TOP) : most);
  const more = paths.length - names.length;
  const words = [`${folder || '.'}/`, ...names.map((name) => clip(name, LONGEST_NAME))];
  return [...words, ...(more > 0 ? [`(+${more})`] : [])].join(' ');
}
