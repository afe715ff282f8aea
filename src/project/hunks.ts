// What did this patch change? The dashboard's page bundles this too, so it uses nothing of Node.
import type { LineRange } from '../protocol/evidence.ts';
import { surplus } from '../support/collections.ts';

export interface DiffLine {
  kind: 'hunk' | 'added' | 'removed' | 'same' | 'remark';
  /** With its sign, and without its line end. */
  text: string;
  /** Its number in the file before the change, and after. */
  before?: number;
  after?: number;
}

/** A change to one file, by the lines of the file as it is now. */
export interface Marks {
  /** The text of each added line. */
  added: Map<number, string>;
  /** The lines that were removed just before each line. */
  removed: Map<number, string[]>;
  /** The stretches that changed, without context. One that only removes is the line after the gap. */
  hunks: LineRange[];
}

const HEADER = /^@@ -(\d+)(?:,\d+)? \+(\d+)(,0)?/;

/** One file's unified diff from its first hunk on: as it is written, and as marks on the file. */
export function readPatch(patch: string): { lines: DiffLine[]; marks: Marks } {
  const lines: DiffLine[] = [];
  const marks: Marks = { added: new Map(), removed: new Map(), hunks: [] };
  let [before, after] = [0, 0];
  for (const text of patch.replace(/\r?\n$/, '').split(/\r?\n/)) {
    const header = HEADER.exec(text);
    if (header) {
      // A hunk that leaves no line is numbered by the line before it.
      [before, after] = [Number(header[1]), Number(header[2]) + (header[3] ? 1 : 0)];
      lines.push({ kind: 'hunk', text });
    } else if (lines.length === 0) continue;
    else if (text.startsWith('+')) {
      stretchTo(marks, after);
      marks.added.set(after, text.slice(1));
      lines.push({ kind: 'added', text, after: after++ });
    } else if (text.startsWith('-')) {
      stretchTo(marks, after);
      if (!marks.removed.has(after)) marks.removed.set(after, []);
      marks.removed.get(after)?.push(text.slice(1));
      lines.push({ kind: 'removed', text, before: before++ });
    } else if (text.startsWith(' ')) lines.push({ kind: 'same', text, before: before++, after: after++ });
    else lines.push({ kind: 'remark', text });
  }
  return { lines, marks };
}

/** The text of the lines that a patch adds, or removes. */
export function linesMarked(patch: string, kind: 'added' | 'removed'): string[] {
  return readPatch(patch).lines.flatMap((line) => (line.kind === kind ? line.text.slice(1) : []));
}

/** The lines that a patch removes and does not put anywhere else, less their indentation. */
export function linesDropped(patch: string): string[] {
  const trimmed = (kind: 'added' | 'removed'): string[] =>
    linesMarked(patch, kind).flatMap((line) => line.trim() || []);
  return surplus(trimmed('removed'), trimmed('added'), String);
}

function stretchTo({ hunks, added }: Marks, line: number): void {
  const last = hunks.at(-1);
  if (last && (last.end === line || added.has(line - 1))) last.end = line;
  else hunks.push({ start: line, end: line });
}

/** Neighbouring lines as ranges. A gap of up to `bridged` lines does not end one. */
export function rangesOf(lines: readonly number[], bridged = 0): LineRange[] {
  const found: LineRange[] = [];
  for (const line of lines.toSorted((a, b) => a - b)) {
    const last = found.at(-1);
    if (last && line - last.end <= bridged + 1) last.end = line;
    else found.push({ start: line, end: line });
  }
  return found;
}

/** "3" or "3-5". */
export function spelledRange({ start, end }: LineRange): string {
  return start === end ? `${start}` : `${start}-${end}`;
}
