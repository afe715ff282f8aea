// `splitCommands` sees through all that it can, which is right for forbidding a line. Allowing one needs the opposite:
// a reader that gives up at anything which the shell would expand.
import { type SimpleCommand, unquoted } from './split.ts';

const WORD = /(?:'[^']*'|"(?:\\.|\$\?|[^"$`\\])*"|\$\?|[\w@%+=:,./*?~^[\]-])+/.source;
const TOKEN = new RegExp(`[ \\t]*(?:2>&1(?![^\\s;&|])|(&&|\\|\\||[;|\\n])|[12]?>>? ?(${WORD})|(${WORD}))`, 'gy');

/** A line's commands, with any leading assignments; undefined unless it is only words, separators and redirections. */
export function plainCommands(line: string): SimpleCommand[] | undefined {
  const text = `${line}\n`;
  const tokens = [...text.matchAll(TOKEN)];
  if (tokens.map(([token]) => token).join('') !== text) return undefined;
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand = { words: [], writesTo: [] };
  for (const [, separator, target, word] of tokens) {
    if (word) command.words.push(unquoted(word));
    if (target && target !== '/dev/null') command.writesTo.push(unquoted(target));
    if (separator && command.words.length + command.writesTo.length > 0) {
      commands.push(command);
      command = { words: [], writesTo: [] };
    }
  }
  return commands;
}
