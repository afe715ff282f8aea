import { Lexer, LineCounter, Parser } from 'yaml';
import type { Problems } from './problems.ts';

export const DEEPEST = 64;

/**
 * Whether YAML or JSON nests too deep, which is then a problem. The library builds a document by recursion, and
 * running out of stack there can end the process, so this looks first with its parser alone, which does not recurse.
 */
export function nestsTooDeep(text: string, file: string, problems: Problems): boolean {
  const lines = new LineCounter();
  lines.addNewLine(0);
  const parser = new Parser(lines.addNewLine);
  for (const lexeme of new Lexer().lex(text)) {
    Array.from(parser.next(lexeme));
    if (parser.stack.length > DEEPEST) {
      const { line, col } = lines.linePos(parser.offset);
      problems.at(file, line, col).reject(`expected at most ${DEEPEST} levels of nesting. Check the brackets.`);
      return true;
    }
  }
  return false;
}
