import type { FileChange } from '../../protocol/tree.ts';
import { readPatch } from '../hunks.ts';
import { type Git, objectId } from './command.ts';

export interface FilePatch {
  path: string;
  binary: boolean;
  added: number;
  removed: number;
  /** The hunks, from the first `@@`. Empty for a binary file, and where only the mode changed. */
  text: string;
}

/**
 * Compares two flat trees in which each change is a plain file named by its position. That takes two git calls for
 * any number of files, and leaves no quoted names or changes of type to parse.
 */
export async function patchesFor(git: Git, changes: readonly FileChange[], context: number): Promise<FilePatch[]> {
  if (changes.length === 0) return [];
  const flatTree = (side: 'before' | 'after'): string => {
    const entries = changes.map(({ [side]: version }, position) =>
      version === null ? '' : `100644 blob ${objectId(version.blob)}\t${position}\n`,
    );
    return `${entries.join('')}\n`;
  };
  const made = await git(['mktree', '--batch'], flatTree('before') + flatTree('after'));
  const trees = made.toString().trim().split('\n');
  const diff = await git(['diff-tree', '--patch', '--no-renames', `--unified=${context}`, ...trees]);
  const sections = `\n${diff.toString()}`.split(/(?<=\n)diff --git a\//).slice(1);
  const byPosition = new Map(sections.map((section) => [Number.parseInt(section, 10), section]));
  return changes.map(({ path }, position) => parseSection(path, byPosition.get(position) ?? ''));
}

function parseSection(path: string, section: string): FilePatch {
  const firstHunk = section.indexOf('\n@@');
  const text = firstHunk === -1 ? '' : section.slice(firstHunk + 1);
  const { lines, marks } = readPatch(text);
  return {
    path,
    binary: text === '' && section.includes('\nBinary files '),
    added: marks.added.size,
    removed: lines.filter(({ kind }) => kind === 'removed').length,
    text,
  };
}
