// Keeps a message or a posting within a size. What is short stays whole, what is long keeps its start, and each cut
// says so. Callers put the worst first, and mask secrets before they come here.
import { sum } from './collections.ts';
import { count } from './text.ts';

/** With a smaller share a part or a line would say too little, so the later ones give way. */
const LEAST_PART_SHARE = 1 / 16;
const LEAST_LINE_BYTES = 1000;
const LONGEST_FENCE = 40;

function bytesIn(text: string): number {
  return Buffer.byteLength(text);
}

/** With a blank line after each. */
export function bytesOfParts(parts: readonly string[]): number {
  return sum(parts.map((part) => bytesIn(part) + 2));
}

/**
 * The parts, shortened so that they take at most `limit` bytes. A part is cut between its
 * lines, and a code fence is never left open. `rest` is a sentence that says where the whole is.
 */
export function fitted(parts: readonly string[], limit: number, rest: string): string[] {
  if (bytesOfParts(parts) <= limit) return [...parts];
  const room = limit - bytesIn(cutNote(Number.MAX_SAFE_INTEGER, rest)) - 2;
  const share = Math.max(fairShare(parts, room, 2), Math.floor(room * LEAST_PART_SHARE));
  const kept = firstWithin(parts, room, 2, (part) => shortPart(part, share, rest));
  const lost = sum(parts.slice(kept.length).map((part) => part.split('\n').length));
  return lost > 0 ? [...kept, cutNote(lost, rest)] : kept;
}

/** As `fitted`, for a text whose parts have blank lines between them. */
export function fittedText(text: string, limit: number, rest: string): string {
  return fitted(text.split('\n\n'), limit, rest).join('\n\n');
}

/** For lines of which none may be left out: the longest lose their ends. */
export function everyLineWithin(text: string, limit: number, rest: string): string {
  if (bytesIn(text) <= limit) return text;
  const lines = text.split('\n');
  const share = fairShare(lines, limit - bytesIn(cutNote(0, rest)) - 1, 1);
  return [...lines.map((line) => shortLine(line, share)), '', cutNote(0, rest)].join('\n');
}

function shortPart(part: string, limit: number, rest: string): string {
  if (bytesIn(part) <= limit) return part;
  const all = part.split('\n');
  // A fence that lost its end could be closed by the text within it.
  const tooLong = all.findIndex((line) => (fenceOf(line)?.length ?? 0) > LONGEST_FENCE);
  const lines = tooLong === -1 ? all : all.slice(0, tooLong);
  const room = limit - bytesIn(cutNote(all.length, rest)) - LONGEST_FENCE - 2;
  const share = Math.max(fairShare(lines, room, 1), Math.min(LEAST_LINE_BYTES, Math.floor(room / 2)));
  const kept = firstWithin(lines, room, 1, (line) => shortLine(line, share));
  const open = kept.reduce<string | undefined>(fenceAfter, undefined);
  return [...kept, ...(open ? [open] : []), '', cutNote(all.length - kept.length, rest)].join('\n');
}

function shortLine(line: string, limit: number): string {
  if (bytesIn(line) <= limit) return line;
  // As a stream, the decoder holds back half a character.
  return `${new TextDecoder().decode(Buffer.from(line).subarray(0, Math.max(0, limit - 3)), { stream: true })}…`;
}

function cutNote(lines: number, rest: string): string {
  return `(${lines > 0 ? `${count(lines, 'more line')} left out` : 'Cut'} for length. ${rest})`;
}

/** The most bytes that each may have, if those that need fewer leave theirs to the others. */
function fairShare(pieces: readonly string[], room: number, gap: number): number {
  let left = room - gap * pieces.length;
  for (const [at, size] of pieces
    .map(bytesIn)
    .toSorted((a, b) => a - b)
    .entries()) {
    const share = Math.floor(left / (pieces.length - at));
    if (size > share) return share;
    left -= size;
  }
  return room;
}

function firstWithin(
  pieces: readonly string[],
  room: number,
  gap: number,
  shorten: (piece: string) => string,
): string[] {
  const kept: string[] = [];
  let left = room;
  for (const piece of pieces) {
    const short = shorten(piece);
    left -= bytesIn(short) + gap;
    if (left < 0) break;
    kept.push(short);
  }
  return kept;
}

function fenceOf(line: string): string | undefined {
  return /^`{3,}/.exec(line)?.[0];
}

/** The fence that is open after this line. */
function fenceAfter(open: string | undefined, line: string): string | undefined {
  if (open === undefined) return fenceOf(line);
  return line === open ? undefined : open;
}
