// Fits excerpts into a budget, and writes them out file by file.

import { type Marks, rangesOf } from '../../project/hunks.ts';
import type { LineRange } from '../../protocol/evidence.ts';
import { sum } from '../../support/collections.ts';
import { clip } from '../../support/text.ts';
import type { Excerpt, MarkedFile } from './excerpts.ts';
import type { SourceFile } from './sources.ts';

const LONGEST_LINE = 400;
/** A paragraph of a README is often one line, and what was changed may be at its end. */
const LONGEST_CHANGED_LINE = 2000;
/** More removed lines in a row than this are counted, not shown. */
const MOST_REMOVED = 40;
/** To skip this few lines saves less than it costs to wonder what they were. */
const BRIDGED_GAP = 2;

export interface Packed {
  text: string;
  /** "path:10-40", for what was wanted and did not fit. */
  leftOut: string[];
}

/** `excerpts` come most wanted first. */
export function pack(excerpts: readonly Excerpt[], changed: readonly MarkedFile[], budgetBytes: number): Packed {
  const marks = new Map(changed.map((one) => [one.file, one.marks]));
  const shown = new Map<SourceFile, Set<number>>();
  const wanted = new Map<SourceFile, Set<number>>();
  let room = budgetBytes;
  for (const { file, start, end, whole } of excerpts) {
    const lines = numbers({ start, end }).filter((line) => !shown.get(file)?.has(line));
    if (lines.length === 0) continue;
    const heading = shown.has(file) ? 0 : file.path.length + 20;
    const cost = heading + sum(lines.map((line) => Buffer.byteLength(written(file, line, marks.get(file))) + 1));
    // After a piece that did not fit, a shorter one from further on would only be a scrap.
    const fits = cost <= room && (whole || !wanted.get(file)?.has(start - 1));
    const into = fits ? shown : wanted;
    const kept = into.get(file) ?? new Set<number>();
    for (const line of lines) kept.add(line);
    into.set(file, kept);
    if (fits) room -= cost;
  }
  const leftOut = [...wanted].flatMap(([file, lines]) => {
    const unshown = [...lines].filter((line) => !shown.get(file)?.has(line));
    const missing = rangesOf(unshown, 0).filter(({ start, end }) => end > start);
    return missing.length > 0 ? [`${file.path}:${missing.map(({ start, end }) => `${start}-${end}`).join(',')}`] : [];
  });
  const text = [...shown].map(([file, lines]) => writeFile(file, [...lines], marks.get(file))).join('\n');
  return { text, leftOut };
}

function numbers({ start, end }: LineRange): number[] {
  return Array.from({ length: Math.max(0, end - start + 1) }, (_, at) => start + at);
}

function isNew(file: SourceFile, marks: Marks | undefined): boolean {
  return marks?.added.size === file.lines.length && marks.removed.size === 0;
}

function writeFile(file: SourceFile, lines: readonly number[], marks: Marks | undefined): string {
  const stretches = rangesOf(lines, BRIDGED_GAP);
  const whole = stretches[0]?.start === 1 && stretches[0].end === file.lines.length;
  const state = isNew(file, marks) ? 'new, ' : marks ? 'changed, ' : '';
  const body = stretches.flatMap(numbers).map((line) => written(file, line, marks));
  return [`=== ${file.path} (${state}${whole ? 'whole' : `${file.lines.length} lines`})`, ...body].join('\n');
}

/** One line with its number, and any lines that were removed next to it. */
function written(file: SourceFile, line: number, marks: Marks | undefined): string {
  const removedAt = (place: number): string[] => {
    const removed = marks?.removed.get(place) ?? [];
    const more = removed.length > MOST_REMOVED ? [`-(and ${removed.length - MOST_REMOVED} more removed lines)`] : [];
    return [...removed.slice(0, MOST_REMOVED).map((text) => `-|${clip(text, LONGEST_LINE)}`), ...more];
  };
  const sign = marks?.added.has(line) && !isNew(file, marks) ? '+' : '';
  const own = `${line}${sign}|${clip(file.lines[line - 1] ?? '', sign ? LONGEST_CHANGED_LINE : LONGEST_LINE)}`;
  return [...removedAt(line), own, ...(line === file.lines.length ? removedAt(line + 1) : [])].join('\n');
}
