import type { FileRead } from '../../protocol/conversation.ts';
import { commandsIn, programName } from './commands.ts';
import { redirectedTo } from './read-only.ts';

const TO_THE_END = Number.MAX_SAFE_INTEGER;

/** The lines of files that a shell line prints, for the usual ways of printing them. Paths are as written. */
export function shellReads(line: string): FileRead[] {
  return commandsIn(line).flatMap((command) => {
    const [first = '', ...args] = command.words;
    const files = args.filter((arg) => /^[^-].*\.\w+$/.test(arg) && !/[*?$]/.test(arg));
    const ranges = redirectedTo(command).length > 0 ? [] : printedLines(programName(first), args.join(' '));
    return files.flatMap((path) => ranges.map(([start, end]) => ({ path, start, end })));
  });
}

function printedLines(program: string, args: string): [number, number][] {
  if (program === 'cat' || program === 'nl') return [[1, TO_THE_END]];
  if (program === 'head') return [[1, Number(/-n? ?(\d+)/.exec(args)?.[1] ?? 10)]];
  if (program !== 'sed' || !/(^| )-n/.test(args)) return [];
  return [...args.matchAll(/(\d+),(\d+|\$)p/g)].map(([, start, end]) => [Number(start), Number(end) || TO_THE_END]);
}

/** Whether a line looks at the project, perhaps among other things. A filter on a command's output does not. */
export function looksAtFiles(line: string): boolean {
  const searches = ({ words }: { words: string[] }): boolean =>
    (words[0] === 'git' && words.some((word) => ['diff', 'show', 'grep'].includes(word))) ||
    (['grep', 'rg'].includes(words[0] ?? '') && words.filter((word) => !word.startsWith('-')).length > 2);
  return shellReads(line).length > 0 || commandsIn(line).some(searches);
}
