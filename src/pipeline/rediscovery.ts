// How much of what a stage read was already known. It compares the text itself, so it needs to know nothing of the
// command that printed it: a Read, `sed -n`, `grep` and `git diff` are all alike.
import { NOTHING_READ, type Reading } from '../protocol/usage.ts';

/** Line numbers, file names and diff marks, as tools and briefs put them before a line of code. */
const GUTTER = /^(\s*\d+[\t→]|\d+\+?\||-\||[^\s:]*\.\w+[:-]\d+[:-]|[^\s:]+\.\w+:|\d+[:-]|[+-])/;
/** A shorter line, such as a closing brace, is in every file and identifies nothing. */
const SHORTEST = 12;

function essence(line: string): string {
  return line
    .replace(GUTTER, '')
    .replace(/^[\s+-]+/, '')
    .trimEnd();
}

/** FNV-1a. A number for each line keeps a run's reads small, and keeps their text out of one more file. */
function hash(text: string): number {
  let value = 0x811c9dc5;
  for (let at = 0; at < text.length; at++) value = Math.imul(value ^ text.charCodeAt(at), 0x01000193);
  return value >>> 0;
}

export function fingerprints(text: string): number[] {
  return text
    .split('\n')
    .map(essence)
    .filter((line) => line.length >= SHORTEST)
    .map(hash);
}

/** Sorts the bytes of one tool result. A short line goes with the line before it. */
export function measureReading(
  text: string,
  known: { brief: ReadonlySet<number>; earlier: ReadonlySet<number> },
): Reading {
  const reading = { ...NOTHING_READ, bytes: Buffer.byteLength(text) };
  let had: 'inBrief' | 'readEarlier' | undefined;
  for (const line of text.split(/(?<=\n)/)) {
    const [print] = fingerprints(line);
    if (print !== undefined)
      had = known.brief.has(print) ? 'inBrief' : known.earlier.has(print) ? 'readEarlier' : undefined;
    if (had) reading[had] += Buffer.byteLength(line);
  }
  return reading;
}
