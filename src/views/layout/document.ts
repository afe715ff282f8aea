// What a view shows, apart from how it is drawn. Any string here may be an agent's: the renderers make it harmless.

import { hint } from '../../support/text.ts';

export type Tone = 'good' | 'bad' | 'warn' | 'dim' | 'strong' | 'accent';
export type Span = string | { text: string; tone: Tone };
export type Text = Span | Span[];

export interface Item {
  /** A bullet where absent. */
  mark?: Span;
  text: Text;
  /** Lesser lines beneath it. */
  notes?: string[];
}

export interface Column {
  title: string;
  /** Set to the right, and never wrapped. */
  figures?: boolean;
}

export interface Suggestion {
  command: string;
  why: string;
}

export type Block =
  | { kind: 'text'; text: Text }
  | { kind: 'list'; label?: string; items: Item[] }
  | { kind: 'table'; columns: Column[]; rows: Text[][] }
  | { kind: 'commands'; items: Suggestion[] }
  | { kind: 'verbatim'; text: string; language: 'diff' | 'text' };

export interface Section {
  title?: Text;
  blocks: Block[];
}

export type Document = Section[];

export function toned(tone: Tone, text: string): Span {
  return { text, tone };
}

export function spansOf(text: Text): Span[] {
  return Array.isArray(text) ? text : [text];
}

export function paragraph(...text: Span[]): Block {
  return { kind: 'text', text };
}

/** Where it is asked for, `condition && part` may stand for a part, and so may a list of parts. */
type Parts<Part> = readonly (Part | readonly Part[] | false | '' | 0 | null | undefined)[];

function present<Part>(parts: Parts<Part>): Part[] {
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

/** For a diff, a brief or JSON, where dropping a control character would hide it from the reader. */
export function spelledOut(text: string): string {
  const spell = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text
    .replaceAll('\r\n', '\n')
    .replace(/\n$/, '')
    .replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, spell);
}
