import type { Column, Text } from './document.ts';
import { padding, widest, wrap } from './measure.ts';
import { paint, type Screen } from './screen.ts';

const GAP = '  ';
const NARROWEST_COLUMN = 6;

/** Columns of words give way, widest first, and wrap. */
export function tableLines(columns: readonly Column[], rows: readonly Text[][], screen: Screen): string[] {
  const cells = [
    columns.map(({ title }) => paint(title, screen, 'dim')),
    ...rows.map((row) => columns.map((_, at) => paint(row[at] ?? '', screen))),
  ];
  const natural = columns.map((_, at) => widest(cells.flatMap((row) => (row[at] ?? '').split('\n'))));
  const widths = fit(columns, natural, screen.width - GAP.length * (columns.length - 1));
  return cells.flatMap((row) => {
    const wrapped = widths.map((width, at) => wrap(row[at] ?? '', width));
    const height = Math.max(...wrapped.map((lines) => lines.length));
    return Array.from({ length: height }, (_, line) => {
      const padded = widths.map((width, at) => {
        const text = wrapped[at]?.[line] ?? '';
        return columns[at]?.figures ? padding(text, width) + text : text + padding(text, width);
      });
      return padded.join(GAP).trimEnd();
    });
  });
}

function fit(columns: readonly Column[], natural: readonly number[], room: number): number[] {
  const cappedAt = (cap: number): number[] =>
    natural.map((width, at) => (columns[at]?.figures ? width : Math.min(width, cap)));
  let cap = Math.min(room, Math.max(...natural));
  while (cap > NARROWEST_COLUMN && cappedAt(cap).reduce((sum, width) => sum + width) > room) cap--;
  return cappedAt(cap);
}
