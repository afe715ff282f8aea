// Colours a diff away from the page's thread, so that no file can stall it. Only a page with a diff loads this.
import { diffWordsWithSpace } from 'diff';
import { common, createLowlight } from 'lowlight';
import type { DiffLine } from '../../../../project/hunks.ts';
import { spelledOut } from '../../../../views/layout/document.ts';

/** A stretch of a line, and its classes. */
export type Tinted = [text: string, classes: string];

export interface Colouring {
  path: string;
  rows: DiffLine[];
}

const LONGEST_LINE = 1000;
const lowlight = createLowlight(common);
type SyntaxTree = ReturnType<typeof lowlight.highlight>['children'];

addEventListener('message', ({ data, ports }: MessageEvent<Colouring>) => ports[0]?.postMessage(piecesOf(data)));

function piecesOf({ path, rows }: Colouring): Tinted[][] {
  const language = path.toLowerCase().split(/[./]/).at(-1) ?? '';
  const texts = rows.map(({ text }) => spelledOut(text.slice(1)));
  // For each row, the classes of each character.
  const classes = texts.map((): string[] => []);
  const isShort = (index: number): boolean => (texts[index]?.length ?? 0) <= LONGEST_LINE;
  const starts = rows.flatMap(({ kind }, index) => (kind === 'hunk' && lowlight.registered(language) ? index : []));
  for (const [at, start] of starts.entries()) {
    // Each side of a hunk is read as one text, since a string or a comment may take many lines.
    for (const side of ['before', 'after'] as const) {
      const own = rows.slice(start, starts[at + 1]).flatMap((row, index) => (row[side] ? start + index : []));
      const source = own.map((index) => (isShort(index) ? texts[index] : '')).join('\n');
      const lines = classesIn(lowlight.highlight(language, source).children);
      for (const [line, index] of own.entries()) classes[index] = lines[line] ?? [];
    }
  }
  for (const pair of replacedRows(rows).filter((both) => both.every(isShort))) {
    const [old = '', now = ''] = pair.map((index) => texts[index]);
    const words = diffWordsWithSpace(old, now, { maxEditLength: 24 }) ?? [];
    const shared = words.flatMap(({ added, removed, value }) => (added || removed ? [] : value.trim())).join('');
    if (shared.length < Math.min(old.trim().length, now.trim().length) / 2) continue;
    for (const [side, index] of pair.entries()) {
      const own = words.filter((word) => !(side === 0 ? word.added : word.removed));
      const edited = own.flatMap(({ value, added, removed }) => value.split('').map(() => added || removed));
      classes[index] = edited.map((is, column) => `${classes[index]?.[column] ?? ''}${is ? ' edited' : ''}`);
    }
  }
  return texts.map((text, index) => joined(text, classes[index] ?? []));
}

function classesIn(nodes: SyntaxTree, around = '', lines: string[][] = [[]]): string[][] {
  for (const node of nodes) {
    if (node.type === 'element') classesIn(node.children, [node.properties.className].flat().join(' '), lines);
    if (node.type !== 'text') continue;
    for (const character of node.value.split('')) {
      if (character === '\n') lines.push([]);
      else lines.at(-1)?.push(around);
    }
  }
  return lines;
}

/** Each removed row with the one that took its place, where as many were added as removed. */
function replacedRows(rows: readonly DiffLine[]): number[][] {
  const signs = rows.map(({ text }) => text.charAt(0)).join('');
  return [...signs.matchAll(/(-+)(\+*)/g)].flatMap(({ 1: old = '', 2: now = '', index }) =>
    old.length === now.length ? old.split('').map((_, at) => [index + at, index + old.length + at]) : [],
  );
}

function joined(text: string, classes: readonly string[]): Tinted[] {
  if (classes.length === 0) return [[text, '']];
  const cuts = classes.flatMap((one, column) => (one === classes[column - 1] ? [] : column));
  return cuts.map((cut, at) => [text.slice(cut, cuts[at + 1]), classes[cut] ?? '']);
}
