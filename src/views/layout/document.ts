// What a view shows, apart from how it is drawn. Any string here may be an agent's: the renderers make it harmless.

export type Tone = 'good' | 'bad' | 'warn' | 'dim' | 'strong' | 'accent';
export type Toned = { text: string; tone: Tone };
export type Span = string | Toned;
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

export function spansOf(text: Text): Span[] {
  return Array.isArray(text) ? text : [text];
}

/** Without its tones. `cleaned` is applied to each span by itself. */
export function plainText(text: Text, cleaned: (span: string) => string = String): string {
  return spansOf(text)
    .map((span) => cleaned(typeof span === 'string' ? span : span.text))
    .join('');
}

/** For a diff, a brief or JSON, where dropping a control character would hide it from the reader. */
export function spelledOut(text: string): string {
  const spell = (character: string): string => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`;
  return text
    .replaceAll('\r\n', '\n')
    .replace(/\n$/, '')
    .replace(/[^\P{Cc}\t\n]|[\u202a-\u202e\u2066-\u2069]/gu, spell);
}
