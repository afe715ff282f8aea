// An issue can hold orders for an agent in places that the maintainer who hands it over never sees.
import { runInNewContext } from 'node:vm';
import { fromMarkdown } from 'mdast-util-from-markdown';
import { gfmFootnoteFromMarkdown } from 'mdast-util-gfm-footnote';
import { gfmTableFromMarkdown } from 'mdast-util-gfm-table';
import { gfmFootnote } from 'micromark-extension-gfm-footnote';
import { gfmTable } from 'micromark-extension-gfm-table';
import { UserError } from '../../support/errors.ts';

type Root = ReturnType<typeof fromMarkdown>;
type Node = Root | Root['children'][number];

const PATIENCE_MS = 20_000;
const GITHUB_FLAVOUR = {
  extensions: [gfmFootnote(), gfmTable()],
  mdastExtensions: [gfmFootnoteFromMarkdown(), gfmTableFromMarkdown()],
};

/** All that takes no room on a screen, but for tabs and line ends. Tag characters can spell out whole sentences. */
const INVISIBLE = /[^\P{Cc}\t\n]|[\p{Cf}\p{Default_Ignorable_Code_Point}]/gu;
/** Comments, and what HTML treats as one. One that is never closed hides the rest. */
const COMMENT = /<!--[^]*?(?:-->|$)|<!\[CDATA\[[^]*?(?:\]\]>|$)|<[!?][^>]*(?:>|$)/g;
const TAG = /<(\/?[a-z][a-z\d-]*)(?:\s(?:"[^"]*"|'[^']*'|[^"'>])*)?>/gi;
const ADDRESS = /\s(?:src|href)="https?:\/\/[^\s"]*"/i;

export function withoutInvisible(text: string): string {
  return text.replace(/\r\n?/g, '\n').replace(INVISIBLE, '');
}

/** The Markdown, less what GitHub does not show of it. Code is kept whole, since there a comment is in plain view. */
export function visibleMarkdown(markdown: string, patienceMs = PATIENCE_MS): string {
  try {
    // Some Markdown takes the parser minutes, and only a script's time limit can interrupt code that never yields.
    const parts = runInNewContext('read()', { read: () => renderedParts(markdown) }, { timeout: patienceMs }) as string;
    return withoutInvisible(parts).replace(/^\n+/, '').trimEnd();
  } catch (error) {
    const timedOut = (error as { code?: string }).code === 'ERR_SCRIPT_EXECUTION_TIMEOUT';
    if (!timedOut && !(error instanceof RangeError)) throw error;
    throw new UserError('The Markdown on GitHub is nested too deeply to be read. Edit it, or give the task as text.');
  }
}

function renderedParts(markdown: string): string {
  // Parsed as GitHub has it, because an invisible character can decide whether a fence is one.
  const source = markdown.replace(/\r\n?/g, '\n').replace(/^\ufeff/, '\u200b');
  const root = fromMarkdown(source, GITHUB_FLAVOUR);
  const used = new Set(referencesIn(root));

  const shown = (node: Node): string => {
    const written = source.slice(startOf(node), endOf(node));
    switch (node.type) {
      case 'html':
        return written.replace(COMMENT, '').replace(TAG, bareTag);
      case 'definition':
        return used.has(node.identifier) ? `[${node.label}]: ${oneWord(node.url)}` : '';
      case 'footnoteDefinition':
        return used.has(`^${node.identifier}`) ? withChildren(node, node.children) : '';
      case 'table':
        return withChildren(node, node.children, (row) => shownRow(row, node.align?.length));
      case 'image':
        return `![](${oneWord(node.url)})`;
      case 'imageReference':
        return `![][${node.label}]`;
      case 'link':
        if (!written.startsWith('[')) return written;
        return node.children.length > 0 ? `[${node.children.map(shown).join('')}](${oneWord(node.url)})` : '';
      case 'code':
        return node.meta ? written.replace(/^([`~]+\s*\S+).*/, '$1') : written;
      default:
        return 'children' in node ? withChildren(node, node.children) : written;
    }
  };
  /** Cells beyond the table's columns are dropped. */
  const shownRow = (row: Node, columns?: number): string =>
    'children' in row ? row.children.slice(0, columns).map(shown).join('') : '';
  const withChildren = (parent: Node, children: Node[], show = shown): string => {
    const gapStarts = [startOf(parent), ...children.map(endOf)];
    const parts = children.map((child, at) => source.slice(gapStarts[at], startOf(child)) + show(child));
    return parts.join('') + source.slice(gapStarts.at(-1), endOf(parent));
  };
  return shown(root);
}

function startOf(node: Node): number {
  return node.position?.start.offset ?? 0;
}

function endOf(node: Node): number {
  return node.position?.end.offset ?? 0;
}

function referencesIn(node: Node): string[] {
  if (node.type === 'linkReference' || node.type === 'imageReference') return [node.identifier];
  if (node.type === 'footnoteReference') return [`^${node.identifier}`];
  return 'children' in node ? node.children.flatMap(referencesIn) : [];
}

function bareTag(tag: string, name: string): string {
  return `<${name}${ADDRESS.exec(tag)?.[0] ?? ''}>`;
}

/** An address in angle brackets may go on with any words. */
function oneWord(url: string): string {
  return url.replace(/\s[^]*/, '');
}
