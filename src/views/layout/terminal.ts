import { oneLine } from '../../support/text.ts';
import {
  type Block,
  type Document,
  type Item,
  type Section,
  type Suggestion,
  spelledOut,
  type Tone,
} from './document.ts';
import { hang, padding, widest, widthOf, wrap } from './measure.ts';
import { PAINTS, paint, type Screen } from './screen.ts';
import { tableLines } from './table.ts';

const INDENT = '  ';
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
