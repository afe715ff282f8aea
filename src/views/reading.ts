import { percent } from '../analytics/format.ts';
import type { ReadingSummary } from '../analytics/summary.ts';
import { sizeText } from '../support/text.ts';
import { figureColumns, remark, section, table } from './layout/compose.ts';
import type { Document } from './layout/document.ts';

/** What each stage read with its tools, and how much of that was no news. Empty where no stage was watched. */
export function readingSection(rows: readonly (ReadingSummary & { name: string })[]): Document {
  if (rows.length === 0) return [];
  const cells = rows.map(({ name, bytes, in_brief, read_earlier }) => [
    name,
    sizeText(bytes),
    percent(in_brief, bytes),
    percent(read_earlier, bytes),
  ]);
  return section('Re-discovery', [
    table(['Stage', ...figureColumns('Read', 'In its brief', 'Read before')], cells),
    remark('dim', '"Read before" is what an earlier stage had read, and the brief left out.'),
  ]);
}
