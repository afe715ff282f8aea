import { defused } from '../../protocol/github.ts';
import { bytesOfParts, fitted } from '../../support/bounds.ts';
import { codeBlock, oneLine, printable } from '../../support/text.ts';
import type { Block, Document, Item, Section, Text } from './document.ts';
import { plainText, spansOf, spelledOut } from './document.ts';

/** The first section's title is the document's. */
export function markdownText(document: Document): string {
  return document.flatMap(sectionParts).join('\n\n');
}

/**
 * At most `limit` bytes. Every paragraph, entry and row is one line, so a cut between lines leaves the markup sound.
 * Diffs, which come last, take no more than half of the room from what is before them.
 */
export function markdownWithin(document: Document, limit: number, whenCut: string): string {
  const whole = markdownText(document);
  if (Buffer.byteLength(whole) <= limit) return whole;
  const sections = document.map(sectionParts);
  const at = document.findIndex(({ blocks }) =>
    blocks.some((one) => one.kind === 'verbatim' && one.language === 'diff'),
  );
  const [page, diffs] = at === -1 ? [sections.flat(), []] : [sections.slice(0, at).flat(), sections.slice(at).flat()];
  const start = fitted(page, limit - Math.min(bytesOfParts(diffs), limit / 2), inline(whenCut));
  return [...start, ...fitted(diffs, limit - bytesOfParts(start), inline(whenCut))].join('\n\n');
}

/** One for each block. The first has the title, so that no cut parts the two. */
function sectionParts({ title, blocks }: Section, index: number): string[] {
  const [first, ...others] = blocks.map(blockText);
  const heading = title === undefined ? undefined : `${index === 0 ? '#' : '##'} ${inline(title, ' ')}`;
  const opening = [heading, first].filter((text) => text !== undefined);
  return opening.length > 0 ? [opening.join('\n\n'), ...others] : [];
}

function blockText(block: Block): string {
  switch (block.kind) {
    case 'text':
      return inline(block.text);
    case 'list': {
      const items = block.items.map(itemText).join('\n');
      return block.label === undefined ? items : `**${inline(block.label, ' ')}**\n\n${items}`;
    }
    case 'table': {
      const row = (cells: readonly string[]): string => `| ${cells.join(' | ')} |`;
      return [
        row(block.columns.map(({ title }) => inline(title))),
        row(block.columns.map(({ figures }) => (figures ? '--:' : '---'))),
        ...block.rows.map((cells) => row(cells.map((cell) => inline(cell)))),
      ].join('\n');
    }
    case 'commands':
      return fenced(block.items.map(({ command, why }) => `# ${oneLine(why)}\n${oneLine(command)}`).join('\n'), 'sh');
    case 'verbatim':
      return fenced(block.text, block.language);
  }
}

function itemText({ mark = '', text, notes = [] }: Item): string {
  return `- ${inline([mark, ' ', ...spansOf(text), ...notes.map((note) => `\n${note}`)])}`;
}

/** One line of source, in which nothing is markup but our own line breaks, and nothing mentions anyone. */
function inline(text: Text, lineBreak = '<br>'): string {
  return plainText(text, printable)
    .split('\n')
    .map((line) => defused(oneLine(line)).replace(/[\\`*[\]<>|&~#$]|(?<![a-z\d])_|_(?![a-z\d])/gi, '\\$&'))
    .filter(Boolean)
    .join(lineBreak)
    .replace(/^[-+=]/, '\\$&')
    .replace(/^(\d+)([.)])(?= |$)/, '$1\\$2');
}

function fenced(text: string, language: string): string {
  return codeBlock(spelledOut(text), language);
}
