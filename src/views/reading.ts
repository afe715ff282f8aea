import { percent } from '../analytics/format.ts';
import type { Reading } from '../protocol/usage.ts';
import { sizeText } from './figures.ts';
import { type Block, figureColumns, paragraph, table, toned } from './layout/document.ts';

type ReadingJson = Record<'bytes' | 'in_brief' | 'read_earlier', number>;

/** What each stage read with its tools, and how much of that was no news. Empty where no stage was watched. */
export function readingBlocks(rows: readonly (ReadingJson & { name: string })[]): Block[] {
  if (rows.length === 0) return [];
  const cells = rows.map(({ name, bytes, in_brief, read_earlier }) => [
    name,
    sizeText(bytes),
    percent(in_brief, bytes),
    percent(read_earlier, bytes),
  ]);
  return [
    ...table(['Stage', ...figureColumns('Read', 'In its brief', 'Read before')], cells),
    paragraph(toned('dim', '"Read before" is what an earlier stage had read, and the brief left out.')),
  ];
}

export function readingJson({ bytes, inBrief, readEarlier }: Reading): ReadingJson {
  return { bytes, in_brief: inBrief, read_earlier: readEarlier };
}
