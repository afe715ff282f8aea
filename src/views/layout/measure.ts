// Measuring and wrapping lines, in terminal cells.
import widthOf from 'fast-string-width';
import { wrapAnsi } from 'fast-wrap-ansi';

export { widthOf };

export function widest(lines: readonly string[]): number {
  return lines.reduce((most, line) => Math.max(most, widthOf(line)), 0);
}

export function padding(line: string, width: number): string {
  return ' '.repeat(Math.max(0, width - widthOf(line)));
}

export function wrap(painted: string, width: number): string[] {
  const broken = (line: string): string[] => wrapAnsi(line, Math.max(2, width), { hard: true }).split('\n');
  // A line that fits keeps its indentation.
  return painted.split('\n').flatMap((line) => (widthOf(line) <= width ? line : broken(line)));
}

/** Wraps `painted` so that all its lines stand clear of `lead`. */
export function hang(lead: string, painted: string, width: number): string[] {
  const indent = widthOf(lead);
  return wrap(painted, width - indent).map((line, index) => `${index === 0 ? lead : ' '.repeat(indent)}${line}`);
}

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
