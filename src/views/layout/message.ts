import { widthOf } from './measure.ts';

/** A word, or a command in backticks with what touches it. Neither is ever broken, so that it can be copied. */
const PIECE = /\s*(?:`[^`]*`|\S)+/g;

/** An error or a warning, broken between words. A line that goes on keeps its indent. */
export function wrapMessage(text: string, width: number): string {
  return text.replace(/^.+$/gm, (line) => {
    const indent = /^ */.exec(line)?.[0] ?? '';
    const [first = line, ...pieces] = line.match(PIECE) ?? [];
    const done: string[] = [];
    let current = first;
    for (const piece of pieces) {
      const fits = widthOf(current + piece) <= width;
      if (!fits) done.push(current);
      current = fits ? current + piece : indent + piece.trimStart();
    }
    return [...done, current].join('\n');
  });
}
