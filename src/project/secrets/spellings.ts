// Where a text has a known value: as it is, escaped for any format, or cut short.
import { literally } from '../../support/text.ts';
import { isWords } from './words.ts';

export interface Extent {
  start: number;
  end: number;
}

/** A longer value is looked for piece by piece, since a regular expression has a limit. */
const PIECE = 200;
const BACKSLASHES = String.raw`\\{0,15}`;
/** Also escaped, joined into one line, or with the signs of a diff or a quotation. */
const SPACING = String.raw`(?:[\s+>-]|\\{1,8}[nrt]|%0[AD]|%20|<br>){1,80}`;
const SHORTEST_CUT = 5;
const SHORTEST_UNMARKED = 12;

export function spellingsOf(value: string): RegExp[] {
  const letters = Array.from(value);
  const starts = Array.from({ length: Math.ceil(letters.length / PIECE) }, (_, at) => at * PIECE);
  const pieces = starts.map((start) => letters.slice(0, start + PIECE).slice(-PIECE));
  const base64 = Buffer.from(value).toString('base64').slice(0, PIECE).replace(/.=+$/, '');
  return [...pieces.map((piece) => piece.join('').replace(/\s+|\\+|[^a-zA-Z\d]/gu, spelled)), literally(base64)].map(
    (source) => new RegExp(source, 'g'),
  );
}

function spelled(part: string): string {
  if (part.trim() === '') return SPACING;
  // Each format doubles these, and readers of env files differ on whether one before a quote is kept.
  if (part.startsWith('\\')) return `(?:(?:%5C)+|${BACKSLASHES})`;
  const hex = (code: number, digits: number): string =>
    code
      .toString(16)
      .padStart(digits, '0')
      .replace(/[a-f]/g, (digit) => `[${digit}${digit.toUpperCase()}]`);
  const bytes = Buffer.from(part);
  const units = part.split('').map((unit) => String.raw`\\{1,8}u${hex(unit.charCodeAt(0), 4)}`);
  const forms = [
    BACKSLASHES + literally(part),
    units.join(''),
    Array.from(bytes, (byte) => String.raw`(?:%|\\{1,8}x)${hex(byte, 2)}`).join(''),
    // In a file of another encoding, or read as if it were.
    ...(bytes.length > 1 ? [bytes.toString('latin1'), '\ufffd'] : []),
    ...(`"'&<>`.includes(part) ? [String.raw`&#?\w{2,4};`] : []),
  ];
  return `(?:${forms.join('|')})`;
}

/** The start or the end of a value without the rest. Test runners cut long values, and so does a run as it records. */
export function fragmentsOf(value: string, text: string): Extent[] {
  const flat = value.replace(/\s+/g, ' ');
  const found: Extent[] = [];
  const consider = (start: number, end: number, isMarked: boolean): void => {
    if (isMarked || (end - start >= SHORTEST_UNMARKED && !isWords(text.slice(start, end)))) found.push({ start, end });
  };
  for (const start of indexesOf(flat.slice(0, SHORTEST_CUT), text)) {
    let end = start;
    while (end < text.length && text[end] === flat[end - start]) end++;
    consider(start, end, /^(…|\.\.)/.test(text.slice(end, end + 2)));
  }
  for (const index of indexesOf(flat.slice(-SHORTEST_CUT), text)) {
    const end = index + SHORTEST_CUT;
    let start = end;
    while (start > 0 && text[start - 1] === flat[flat.length - 1 - (end - start)]) start--;
    consider(start, end, /(…|\.\.)$/.test(text.slice(Math.max(0, start - 2), start)));
  }
  return found;
}

function* indexesOf(part: string, text: string): Generator<number> {
  for (let at = text.indexOf(part); at !== -1; at = text.indexOf(part, at + 1)) yield at;
}
