import { defused } from '../../protocol/github.ts';
import { codeBlock, oneLine, printable } from '../../support/text.ts';
import { type Block, type Document, type Item, plainText, spansOf, spelledOut, type Text } from './document.ts';

/** The first section's title is the document's. */
export function markdownText(document: Document): string {
  const parts = document.flatMap(({ title, blocks }, index) => [
    ...(title === undefined ? [] : [`${index === 0 ? '#' : '##'} ${inline(title, ' ')}`]),
    ...blocks.map(blockText),
  ]);
  return parts.join('\n\n');
}

/** At most `limit` bytes, for a document with no fenced blocks. One that is too long ends early, with `whenCut`. */
export function markdownWithin(document: Document, limit: number, whenCut: string): string {
  const whole = markdownText(document);
  if (Buffer.byteLength(whole) <= limit) return whole;
  const ending = `\n\n${inline(whenCut)}`;
  const start = Buffer.from(whole).toString('utf8', 0, limit - Buffer.byteLength(ending));
  // Every paragraph, entry and row is one line, so a cut between lines leaves the markup sound.
  return start.slice(0, start.lastIndexOf('\n')).trimEnd() + ending;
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
