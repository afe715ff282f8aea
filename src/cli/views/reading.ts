import { percent } from '../../analytics/format.ts';
import type { Reading } from '../../protocol/reading.ts';
import { type Block, paragraph, table, toned } from './layout/document.ts';

/** What each stage read with its tools, and how much of that was no news. Empty where no stage was watched. */
export function readingBlocks(rows: readonly { name: string; reading: Reading }[]): Block[] {
  if (rows.length === 0) return [];
  const share = (part: number, { bytes }: Reading): string => (bytes === 0 ? '-' : percent(part, bytes));
  return [
    ...table(
      [{ title: 'Stage' }, ...['Read', 'In its brief', 'Read before'].map((title) => ({ title, figures: true }))],
      rows.map(({ name, reading }) => [
        name,
        `${(reading.bytes / 1000).toFixed(1)} KB`,
        share(reading.inBrief, reading),
        share(reading.readEarlier, reading),
      ]),
    ),
    paragraph(toned('dim', '"Read before" is what an earlier stage had read, and the brief left out.')),
  ];
}

export function readingJson({ bytes, inBrief, readEarlier }: Reading): Record<string, number> {
  return { bytes, in_brief: inBrief, read_earlier: readEarlier };
}
