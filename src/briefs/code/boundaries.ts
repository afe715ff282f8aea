// Where an excerpt may stop.
import { BLOCKS, parts } from '../../project/syntax/nodes.ts';
import { grammarOf, readSyntax } from '../../project/syntax/parse.ts';
import type { Excerpt } from './excerpts.ts';
import type { SourceFile } from './sources.ts';

const PIECE_LINES = 120;
/** How far an excerpt may run on to finish its statement. */
const OVERRUN = 15;

const known = new WeakMap<SourceFile, Promise<Set<number>>>();

/** The lines that end a statement, and the blank ones after those. Without a grammar, every line. */
async function statementEnds({ path, lines }: SourceFile): Promise<Set<number>> {
  const grammar = grammarOf(path);
  const found =
    grammar &&
    (await readSyntax(grammar, lines.join('\n'), (root) =>
      root.descendantsOfType(BLOCKS).flatMap((block) => parts(block).map(({ endPosition }) => endPosition.row + 1)),
    ));
  const ends = new Set(found ?? lines.map((_, at) => at + 1));
  for (const [at, text] of lines.entries()) if (ends.has(at) && text.trim() === '') ends.add(at + 1);
  return ends;
}

/** The excerpt, ending with a statement. A long one comes in pieces, so that it can be shown in part. */
export async function atBoundaries({ file, start, end, spare = 0, whole }: Excerpt): Promise<Excerpt[]> {
  const [first, wished] = [Math.max(1, start), Math.min(end, file.lines.length)];
  if (first > wished) return [];
  if (whole || first === wished) return [{ file, start: first, end: wished, whole: true }];
  const reading = known.get(file) ?? statementEnds(file);
  known.set(file, reading);
  const ends = await reading;
  const near = (line: number, back: number): number => {
    const before = Array.from({ length: back + 1 }, (_, by) => line - by);
    const after = Array.from({ length: OVERRUN }, (_, by) => line + by + 1);
    return [...before, ...after].find((one) => ends.has(one)) ?? line;
  };
  const last = wished === file.lines.length ? wished : near(wished, spare);
  const definitions = await file.definitions();
  const pieces: Excerpt[] = [];
  for (let from = first; from <= last; ) {
    const limit = from + PIECE_LINES - 1;
    const cut = definitions.find((one) => one.start > from && one.start <= limit && one.end > limit);
    const to = limit >= last ? last : Math.min(last, cut ? cut.start - 1 : near(limit, OVERRUN));
    pieces.push({ file, start: from, end: to });
    from = to + 1;
  }
  return pieces;
}
