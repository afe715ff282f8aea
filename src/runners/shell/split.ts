// Finds the simple commands in a shell line. It guards against accidents, so it need not know all of the shell's
// grammar. The libraries for this lose line breaks and here-documents, of which agents' commands are full.

export interface SimpleCommand {
  /** Without quotes, leading assignments and shell keywords. */
  words: string[];
  /** Where its output is redirected to. */
  writesTo: string[];
}

const HERE_DOCUMENT =
  /((?<![\w.-])(?:ba|z|da)?sh +)?<<-? *\\?(['"]?)([\w-]+)\2([^\n]*)\n([\s\S]*?\n)??[ \t]*\3(?=\n|$)/g;
const TOKEN =
  /#[^\n]*|\d*[<>]&[\d-]+|&?\d*>[>|]?|<+|[;&|\n()`]|(?:\\[\s\S]|'[^']*'|"(?:\\[\s\S]|[^"\\])*"|[^\s;&|()<>`'"\\])+/g;
const QUOTED = /\\([\s\S])|'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"/g;
const KEYWORDS = new Set(['if', 'then', 'elif', 'else', 'fi', 'while', 'until', 'do', 'done', '!', '{', '}', '$']);

export function splitCommands(line: string): SimpleCommand[] {
  const commands: SimpleCommand[] = [];
  let command: SimpleCommand = { words: [], writesTo: [] };
  let redirect: string | undefined;
  for (const token of `${withoutHereDocuments(line).replaceAll('\\\n', ' ')}\n`.match(TOKEN) ?? []) {
    if (token.startsWith('#') || /^\d*[<>]&/.test(token)) continue;
    if (/^[;&|\n()`]$/.test(token)) {
      if (command.words.length + command.writesTo.length > 0) commands.push(command);
      command = { words: [], writesTo: [] };
    } else if (/^(&?\d*>|<)/.test(token)) {
      redirect = token;
    } else {
      commands.push(...substitutions(token).flatMap(splitCommands));
      const word = unquoted(token);
      const leads = command.words.length === 0 && (KEYWORDS.has(token) || /^\w+=/.test(token));
      if (redirect?.includes('>')) command.writesTo.push(word);
      else if (redirect === undefined && !leads) command.words.push(word);
      redirect = undefined;
    }
  }
  return commands.flatMap(unwrapped);
}

/** Their text is data, unless it is a shell that reads it. */
function withoutHereDocuments(line: string): string {
  return line.replace(HERE_DOCUMENT, (_, shell?: string, ...groups: (string | undefined)[]) => {
    const [, , rest = '', body = ''] = groups;
    return shell ? `${shell}${rest}\n${body}` : rest;
  });
}

export function unquoted(token: string): string {
  return token.replace(
    QUOTED,
    (_, escaped?: string, single?: string, double?: string) =>
      escaped ?? single ?? double?.replace(/\\(["\\$`])/g, '$1') ?? '',
  );
}

/** Commands still run inside double quotes. */
function substitutions(token: string): string[] {
  const doubles = [...token.matchAll(QUOTED)].map((match) => match[3]?.replace(/\\[\s\S]/g, '') ?? '');
  return doubles.flatMap((text) =>
    [...text.matchAll(/\$\(([^)]*)|`([^`]*)`/g)].map((match) => match[1] ?? match[2] ?? ''),
  );
}

const WRAPPERS = new Set(['env', 'command', 'exec', 'time', 'timeout', 'nohup', 'nice', 'sudo', 'xargs']);
const SHELLS = new Set(['sh', 'bash', 'zsh', 'dash']);

/** `timeout 5 git push` and `sh -c "git push"` are `git push`. */
function unwrapped(command: SimpleCommand): SimpleCommand[] {
  const [first = '', ...rest] = command.words;
  const program = programName(first);
  const script = SHELLS.has(program) ? rest[rest.findIndex((word) => /^-\w*c$/.test(word)) + 1 || -1] : undefined;
  if (script !== undefined || program === 'eval') {
    return [...splitCommands(script ?? rest.join(' ')), { words: [], writesTo: command.writesTo }];
  }
  const executed = program === 'find' ? rest.findIndex((word) => /^-(exec|ok)/.test(word)) : -1;
  if (executed >= 0) return [command, ...unwrapped({ words: rest.slice(executed + 1), writesTo: [] })];
  const isOption = (word: string, at: number): boolean =>
    /^(-|\d|\w+=)/.test(word) || /^-[Isdu]$/.test(rest[at - 1] ?? '');
  const inner = WRAPPERS.has(program) ? rest.findIndex((word, at) => !isOption(word, at)) : -1;
  return inner < 0 ? [command] : unwrapped({ ...command, words: rest.slice(inner) });
}

export function programName(word: string): string {
  return word.replace(/^.*[\\/]/, '').replace(/\.exe$/i, '');
}
