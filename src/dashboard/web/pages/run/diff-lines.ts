export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'remark';
  /** With its sign. */
  text: string;
  /** Its number in the file before the change, and after. */
  before?: number;
  after?: number;
}

const HUNK = /^@@ -(\d+)(?:,\d+)? \+(\d+)/;

/** The lines of one file's unified diff, from its first hunk on. */
export function diffLines(patch: string): DiffLine[] {
  const lines: DiffLine[] = [];
  let [before, after] = [0, 0];
  for (const text of patch.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const hunk = HUNK.exec(text);
    if (hunk) {
      [before, after] = [Number(hunk[1]), Number(hunk[2])];
      lines.push({ kind: 'hunk', text });
    } else if (lines.length === 0) continue;
    else if (text.startsWith('+')) lines.push({ kind: 'added', text, after: after++ });
    else if (text.startsWith('-')) lines.push({ kind: 'removed', text, before: before++ });
    else if (text.startsWith(' ')) lines.push({ kind: 'same', text, before: before++, after: after++ });
    else lines.push({ kind: 'remark', text });
  }
  return lines;
}
