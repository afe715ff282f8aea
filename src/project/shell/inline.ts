// A command line with the project's scripts written out in it, so that one of their steps can be changed or left out.
import { delimiter, join, resolve } from 'node:path';
import { quote } from 'shell-quote';
import { platform } from '../../processes/platforms/current.ts';
import { upwards } from '../../support/folders.ts';
import { isFolder } from '../paths.ts';
import type { Words } from './arguments.ts';
import { type Command, readLine } from './commands.ts';
import { ownScripts } from './steps.ts';

/** Gives a step's new text. `text` is the step as it is written, with the variables that it sets. */
export type StepRewriter = (words: Words, text: string, folder: string) => string;

const MAX_DEPTH = 8;

/** What cannot be read for sure stays as it is. The result lacks the variables that a package manager would set. */
export function inlineScripts(line: string, folder: string, rewrite: StepRewriter, depth = 0): string {
  const { commands, sure } = readLine(line);
  if (!sure || depth > MAX_DEPTH || !platform.isPosix) return line;
  let text = line;
  for (const command of commands.toReversed()) {
    if (command.span === undefined || command.substituted || command.words.length === 0) continue;
    // A step that holds another is left whole, so no edit moves a span that is still to come.
    const [start, end] = command.span;
    const at = resolve(folder, ...command.moves);
    const step = scriptsOf(command, at, rewrite, depth) ?? rewrite(command.words, line.slice(start, end), at);
    text = text.slice(0, start) + step + text.slice(end);
  }
  return text;
}

function scriptsOf(command: Command, folder: string, rewrite: StepRewriter, depth: number): string | undefined {
  const settings = command.lead.filter((word) => !/^(cross-)?env$/.test(word));
  const scripts = command.literal && settings.every((word) => /^\w+=/.test(word)) && ownScripts({ ...command, folder });
  // A shell script may be for another shell.
  if (!scripts || !scripts.every(({ file }) => /(package\.json|akefile)$/.test(file ?? ''))) return undefined;
  const exported = settings.map((word) => `export ${word.replace(/=(.*)/s, (_, value) => `=${quote([value])}`)}; `);
  const parts = scripts.map((script) => {
    const tools = upwards(script.folder).map((above) => join(above, 'node_modules/.bin'));
    const path = [...tools.filter(isFolder).map((found) => quote([found])), '"$PATH"'].join(delimiter);
    const steps = inlineScripts(script.text, script.folder, rewrite, depth + 1);
    return `(cd ${quote([script.folder])}; export PATH=${path}; ${exported.join('')}${steps}\n)`;
  });
  return `{ ${parts.join(' && ') || 'true'}; }`;
}
