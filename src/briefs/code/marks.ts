import type { LineRange } from '../../protocol/evidence.ts';

/** A change to one file, by the lines of the file as it is now. */
export interface Marks {
  added: Set<number>;
  /** The lines that were removed just before each line. */
  removed: Map<number, string[]>;
  /** The stretches that changed, without context. */
  hunks: LineRange[];
}

/** Reads a patch that has no context lines. */
export function readMarks(patch: string): Marks {
  const marks: Marks = { added: new Set(), removed: new Map(), hunks: [] };
  for (const hunk of patch.split(/^(?=@@ )/m)) {
    const header = /^@@ -\S+ \+(\d+)(?:,(\d+))? @@/.exec(hunk);
    if (header === null) continue;
    const length = Number(header[2] ?? 1);
    // A hunk that only removes is numbered by the line before it.
    const start = Number(header[1]) + (length === 0 ? 1 : 0);
    const removed = hunk.split(/\r?\n/).flatMap((line) => (line.startsWith('-') ? [line.slice(1)] : []));
    if (removed.length > 0) marks.removed.set(start, removed);
    for (let line = start; line < start + length; line++) marks.added.add(line);
    marks.hunks.push({ start, end: start + Math.max(0, length - 1) });
  }
  return marks;
}
