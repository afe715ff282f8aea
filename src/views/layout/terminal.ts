import { oneLine } from '../../support/text.ts';
import type { Block, Column, Document, Item, Section, Suggestion, Text, Tone } from './document.ts';
import { spelledOut } from './document.ts';
import { hang, padding, widest, widthOf, wrap } from './measure.ts';
import { PAINTS, paint, type Screen } from './screen.ts';

const INDENT = '  ';
const GAP = '  ';
const NARROWEST_COLUMN = 6;
const DIFF_TONES: Record<string, Tone> = { '+': 'good', '-': 'bad', '@': 'accent' };

export function terminalText(document: Document, screen: Screen): string {
  return document.map((section) => sectionLines(section, screen).join('\n')).join('\n\n');
}

function sectionLines({ title, blocks }: Section, screen: Screen): string[] {
  if (title === undefined) return blocks.flatMap((block) => blockLines(block, screen));
  const inner = { ...screen, width: screen.width - INDENT.length };
  const indented = (block: Block): string[] =>
    blockLines(block, inner).map((line) => (block.kind === 'verbatim' || line === '' ? line : INDENT + line));
  return [...wrap(paint(title, screen, 'strong'), screen.width), ...blocks.flatMap(indented)];
}

function blockLines(block: Block, screen: Screen): string[] {
  switch (block.kind) {
    case 'text':
      return wrap(paint(block.text, screen), screen.width);
    case 'list': {
      if (block.label === undefined) return listLines(block.items, '', screen);
      const label = wrap(paint(block.label, screen, 'accent'), screen.width);
      return [...label, ...listLines(block.items, INDENT, screen)];
    }
    case 'table':
      return tableLines(block.columns, block.rows, screen);
    case 'commands':
      return commandLines(block.items, screen);
    case 'verbatim':
      return spelledOut(block.text)
        .split('\n')
        .map((line) => {
          const tone = screen.colour && block.language === 'diff' ? DIFF_TONES[line.charAt(0)] : undefined;
          return tone ? PAINTS[tone](line) : line;
        });
  }
}

export function listLines(items: readonly Item[], indent: string, screen: Screen): string[] {
  const marks = items.map(({ mark = '•' }) => paint(mark, screen).replaceAll('\n', ' '));
  const markWidth = widest(marks);
  return items.flatMap(({ text, notes = [] }, index) => {
    const mark = marks[index] ?? '';
    const body = [paint(text, screen), ...notes.filter(Boolean).map((note) => paint(note, screen, 'dim'))];
    return hang(`${indent}${mark}${padding(mark, markWidth)} `, body.join('\n'), screen.width);
  });
}

/** A command is never wrapped, so that it can be copied. */
function commandLines(items: readonly Suggestion[], screen: Screen): string[] {
  const shown = items.map(({ command, why }) => ({
    command: paint(oneLine(command), screen, 'accent'),
    why: paint(oneLine(why), screen, 'dim'),
  }));
  const column = widest(shown.map(({ command }) => command)) + 2;
  const sideBySide = shown.every(({ why }) => column + widthOf(why) <= screen.width);
  return shown.flatMap(({ command, why }) =>
    sideBySide ? `${command}${padding(command, column)}${why}` : [command, ...hang('    ', why, screen.width)],
  );
}

/** Columns of words give way, widest first, and wrap. */
function tableLines(columns: readonly Column[], rows: readonly Text[][], screen: Screen): string[] {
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
