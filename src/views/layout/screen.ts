import picocolors from 'picocolors';
import { printable } from '../../support/text.ts';
import { spansOf, type Text, type Tone } from './document.ts';

export interface Screen {
  width: number;
  colour: boolean;
}

/** Longer lines of prose are hard to read, however wide the terminal. */
const WIDEST = 120;
const NARROWEST = 30;
/** For output that is read as a page even through a pipe. */
export const PAGE_WIDTH = 80;

type Stream = Partial<Pick<NodeJS.WriteStream, 'isTTY' | 'columns'>>;

export function isTerminal(stream: Stream): boolean {
  return stream.isTTY === true && process.env.TERM !== 'dumb';
}

/** Piped lines are left whole, for `grep`, unless `pipedWidth` says otherwise. */
export function screenOf(stream: Stream, pipedWidth = Number.POSITIVE_INFINITY): Screen {
  if (!isTerminal(stream)) return { width: pipedWidth, colour: false };
  return { width: Math.max(NARROWEST, Math.min(stream.columns || PAGE_WIDTH, WIDEST)), colour: !process.env.NO_COLOR };
}

// The library's own choice would colour a pipe wherever CI is set.
const colours = picocolors.createColors(true);
export const PAINTS: Record<Tone, (text: string) => string> = {
  good: colours.green,
  bad: colours.red,
  warn: colours.yellow,
  dim: colours.dim,
  strong: colours.bold,
  accent: colours.cyan,
};

/** The only escape sequences in the result are our own colours. */
export function paint(text: Text, { colour }: Screen, plainTone?: Tone): string {
  const painted = spansOf(text).map((span) => {
    const { text: raw, tone } = typeof span === 'string' ? { text: span, tone: plainTone } : span;
    const lines = printable(raw).replaceAll('\t', ' ').split('\n');
    return lines.map((line) => (colour && tone && line ? PAINTS[tone](line) : line)).join('\n');
  });
  return painted.join('');
}
