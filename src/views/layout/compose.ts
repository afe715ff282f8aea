// How a view puts a document together. What would be empty is left out.
import { hint } from '../../support/text.ts';
import type { Block, Column, Document, Item, Span, Suggestion, Text, Tone, Toned } from './document.ts';

export function toned(tone: Tone, text: string): Toned {
  return { text, tone };
}

export function paragraph(...text: Span[]): Block {
  return { kind: 'text', text };
}

/** A paragraph all in one tone. */
export function remark(tone: Tone, text: string): Block {
  return paragraph(toned(tone, text));
}

/** Where it is asked for, `condition && part` may stand for a part, and so may a list of parts. */
type Parts<Part> = readonly (Part | readonly Part[] | false | '' | 0 | null | undefined)[];

export function present<Part>(parts: Parts<Part>): Part[] {
  return parts.flat().filter(Boolean) as Part[];
}

/** A list, unless it would be empty. A string is an item with a bullet. */
export function list(parts: Parts<Item | string>, label?: string): Block[] {
  const items = present(parts).map((item) => (typeof item === 'string' ? { text: item } : item));
  return items.length > 0 ? [{ kind: 'list', label, items }] : [];
}

export function figureColumns(...titles: string[]): Column[] {
  return titles.map((title) => ({ title, figures: true }));
}

export function table(heads: (Column | string)[], rows: Text[][]): Block[] {
  const columns = heads.map((head) => (typeof head === 'string' ? { title: head } : head));
  return rows.length > 0 ? [{ kind: 'table', columns, rows }] : [];
}

/** A section, unless it would be empty. */
export function section(title: Text | undefined, parts: Parts<Block>): Document {
  const blocks = present(parts);
  return blocks.length > 0 ? [{ title, blocks }] : [];
}

/** One of our own commands, less its "neuralrelay". */
export function suggest(command: string, why: string): Suggestion {
  return { command: hint(command), why };
}

export function nextSection(items: Suggestion[]): Document {
  return section('Next', [items.length > 0 && { kind: 'commands', items }]);
}

/** The first `limit` items, and how many more there are. */
export function someOf<Shown extends Item | string>(items: Shown[], limit: number): (Shown | Item)[] {
  if (items.length <= limit + 1) return items;
  return [...items.slice(0, limit), { mark: '', text: toned('dim', `and ${items.length - limit} more`) }];
}
