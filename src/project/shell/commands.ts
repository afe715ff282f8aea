// The one reader of command lines. It answers at once, so importing it loads the parser's library.
import { loadReader, type SyntaxNode } from '../syntax/parse.ts';
import { optionsAndRest } from './arguments.ts';

export interface Command {
  /** The program and its arguments, without quotes. Variables stand as they were written. */
  words: string[];
  /** The variables and wrappers before the program, as in `CI=1 timeout 60`. */
  lead: string[];
  writesTo: string[];
  readsFrom: string[];
  /** Its here-document. */
  input: string;
  /** The operator after it. The end of a line is `;`. */
  next: string;
  /** Where each `cd` that it runs after went. */
  moves: string[];
  /** False where a word depends on a variable, or on another command's output. */
  literal: boolean;
  /** Whether it stands in `$(...)`. */
  substituted: boolean;
  /** Where its words begin and end in the line. Undefined for one that another command is given as text. */
  span?: [number, number];
}

export interface Line {
  commands: Command[];
  /** False where the shell may read it otherwise. Such a line can be forbidden, but never allowed. */
  sure: boolean;
}

const parse = await loadReader('bash');

/** The one kind of variable that can only be a number. */
export const EXIT_CODE = /\$\?|\$\{PIPESTATUS\[\d\]\}/g;

const OPERATORS = new Set(['&&', '||', ';', ';;', '|', '|&', '&']);
const EXPANSION = /expansion|substitution|ansi_c_string|translated_string|brace_expression/;
const QUOTED = /\\([\s\S])|'([^']*)'|"((?:\\[\s\S]|[^"\\])*)"/g;
const SPACING = /^[ \t]+(\\\r?\n[ \t]*)*$/;
const SPACE_MASK = '\uE000';
const BRACKET_MASK = '\uE001';
const SHELLS = /^(ba|z|da)?sh$/;
/** These take a value. */
const SHELL_OPTION = /^([-+]\w*[oO]|--(rcfile|init-file))$/;
const WRAPPERS = /^(both|env|cross-env|command|exec|time|timeout|nohup|nice|sudo|xargs)$/;

export function programName(word = ''): string {
  return word.replace(/^.*[\\/]/, '').replace(/\.exe$/i, '');
}

export function commandsIn(text: string): Command[] {
  return readLine(text).commands;
}

export function readLine(text: string): Line {
  const read = parse(masked(text), (root) => {
    const line: Line = { commands: [], sure: !root.hasError };
    visit(root, { line, moves: [], substituted: false });
    return line;
  });
  if (read === null) return { commands: [], sure: false };
  const parts = read.commands.map(unwrapped);
  return { commands: parts.flatMap(({ commands }) => commands), sure: [read, ...parts].every(({ sure }) => sure) };
}

/** The text, at the same length, less the things that the grammar reads otherwise than bash does. */
function masked(text: string): string {
  return (
    text
      // It would join this line to the one before.
      .replace(/(?<=\n)\\(?=\w)/g, ' ')
      // It cannot read a pipe after both.
      .replace(/(?<=<<-? ?\S+ +)2>&1(?= )/g, '    ')
      // It drops an escaped space, and takes two brackets in a string for arithmetic.
      .replace(/\\./gs, (pair) => (pair === '\\ ' ? `\\${SPACE_MASK}` : pair))
      .replace(/(?<=")\((?=\()/g, BRACKET_MASK)
  );
}

/** A shell, or a subshell, as far as it has been read. */
interface Shell {
  line: Line;
  moves: string[];
  substituted: boolean;
}

function visit(node: SyntaxNode, shell: Shell): void {
  const { type, children } = node;
  if (/^(command|declaration_command|unset_command|variable_assignments)$/.test(type))
    addCommand(node, children, shell);
  else if (type === 'variable_assignment') addCommand(node, [node], shell);
  else if (type === 'test_command') addCommand(node, children.slice(0, 1), shell, children.slice(1));
  else if (type.endsWith('_redirect')) addRedirect(node, shell);
  else if (type === 'ERROR') recover(node, shell);
  else if (OPERATORS.has(type)) Object.assign(latest(shell) ?? {}, { next: type });
  else {
    const substituted = shell.substituted || type.endsWith('_substitution');
    const inner = type === 'subshell' || substituted !== shell.substituted ? { ...shell, substituted } : shell;
    if (type === 'redirected_statement' && node.childForFieldName('body') === null) addCommand(node, [], shell);
    for (const child of children) visit(child, inner);
  }
}

function latest({ line, substituted }: Shell): Command | undefined {
  return line.commands.findLast((command) => command.substituted === substituted);
}

function addCommand(node: SyntaxNode, parts: SyntaxNode[], shell: Shell, operands: SyntaxNode[] = []): void {
  const { line, moves, substituted } = shell;
  const redirects = parts.filter(({ type }) => type.endsWith('_redirect'));
  const named = parts.filter((part) => !redirects.includes(part));
  const errorAt = named.findLastIndex(({ type }) => type === 'ERROR');
  const words = named.slice(errorAt + 1);
  const gapBefore = (word: SyntaxNode, at: number): string =>
    node.text.slice((words[at]?.endIndex ?? 0) - node.startIndex, word.startIndex - node.startIndex);
  // The grammar splits some words that the shell does not.
  const isSpaced = words.slice(1).every((word, at) => SPACING.test(gapBefore(word, at)));
  if ((!isSpaced && redirects.length === 0) || words.some(({ type }) => type === 'subshell')) line.sure = false;

  const command: Command = {
    words: [],
    lead: [],
    writesTo: [],
    readsFrom: [],
    input: '',
    next: ';',
    moves,
    literal: true,
    substituted,
    span: [node.startIndex, node.endIndex],
  };
  for (const word of words) {
    const leads = word.type === 'variable_assignment' && command.words.length === 0;
    (leads ? command.lead : command.words).push(valueOf(word, command, shell));
  }
  for (const operand of operands) valueOf(operand, command, shell);
  line.commands.push(command);
  for (const redirect of redirects) addRedirect(redirect, shell);
  if (command.words[0] === 'cd') shell.moves = [...moves, command.words[1] ?? '~'];
}

/** The grammar hangs a redirection on a whole list, and gives it the words and commands that follow on its line. */
function addRedirect(node: SyntaxNode, shell: Shell): void {
  const command = latest(shell);
  if (command === undefined) return;
  const operator = node.children.find(({ isNamed }) => !isNamed)?.type ?? '';
  const values = (field: string): string[] =>
    node.childrenForFieldName(field).map((word) => valueOf(word, command, shell));
  const [target, ...more] = values('destination');
  command.words.push(...more, ...values('argument'));
  const isStream = target === '/dev/null' || (operator.endsWith('&') && /^\d+$/.test(target ?? ''));
  if (target !== undefined && !isStream) (operator.includes('>') ? command.writesTo : command.readsFrom).push(target);
  if (node.type === 'file_redirect') return;
  const body = node.type === 'herestring_redirect' ? node.lastChild : node.children.find(isHereText);
  command.input = body ? (isHereText(body) ? body.text : unquoted(body.text)) : '';
  // The grammar sees no backticks in a here-document, but the shell runs them unless the delimiter is quoted.
  const isQuoted = /['"\\]/.test(node.children.find(({ type }) => type === 'heredoc_start')?.text ?? '"');
  if (!isQuoted && /(?<!\\)`/.test(command.input)) shell.line.sure = false;
  for (const [at, child] of node.children.entries()) if (node.fieldNameForChild(at) !== 'argument') visit(child, shell);
}

function isHereText({ type }: SyntaxNode): boolean {
  return type === 'heredoc_body';
}

/** What the grammar cannot read may still run, so its pieces are read one by one. */
function recover(node: SyntaxNode, shell: Shell): void {
  const pieces = node.text.split(/[;\n]/);
  if (pieces.length === 1) for (const child of node.children) visit(child, shell);
  else shell.line.commands.push(...pieces.flatMap(commandsIn));
}

/** A word's text. On the way it finds the commands in the word, and whether the shell would expand it. */
function valueOf(word: SyntaxNode, command: Command, shell: Shell): string {
  const search = (node: SyntaxNode): void => {
    if (node.text.replace(EXIT_CODE, '') === '') return;
    if (EXPANSION.test(node.type)) command.literal = false;
    if (node.type.endsWith('_substitution')) visit(node, shell);
    else node.children.forEach(search);
  };
  search(word);
  const bare = word.text.replace(QUOTED, '_');
  if (/\{.*(,|\.\.).*\}|\$.|`/.test(bare.replace(EXIT_CODE, '_'))) command.literal = false;
  // The grammar joins some words that the shell does not.
  if (command.literal && word.isNamed && !word.type.endsWith('_expression') && /\s/.test(bare)) shell.line.sure = false;
  return unquoted(word.text);
}

function unquoted(text: string): string {
  return text
    .replace(
      QUOTED,
      (_, escaped?: string, single?: string, double?: string) =>
        escaped ?? single ?? double?.replace(/\\\n|\\(["\\$`])/g, '$1') ?? '',
    )
    .replaceAll(SPACE_MASK, ' ')
    .replaceAll(BRACKET_MASK, '(');
}

/** `timeout 5 git push`, `sh -c "git push"` and `find -exec git push ;` are all `git push`. */
function unwrapped(command: Command): Line {
  const { words, lead } = command;
  const [first, ...args] = words;
  const program = programName(first);
  if (program === 'eval') return within(command, args.join(' '));
  if (SHELLS.test(program)) {
    // A `-c` after the name of a script is that script's own.
    const [options, [script]] = optionsAndRest(args, SHELL_OPTION);
    if (options.some((word) => /^-\w*c\w*$/.test(word))) return within(command, script ?? '');
    if (command.input && script === undefined) return within(command, command.input);
  }

  const start = program === 'find' ? words.findIndex((word) => /^-(exec|ok)/.test(word)) : -1;
  if (start >= 0) {
    const end = [...words, ';'].findIndex((word, at) => at > start && /^[;+]$/.test(word));
    const search = unwrapped({ ...command, words: [...words.slice(0, start), ...words.slice(end + 1)] });
    const each = unwrapped({ ...command, words: ['xargs', ...words.slice(start + 1, end)], span: undefined });
    return { commands: [...search.commands, ...each.commands], sure: search.sure && each.sure };
  }

  const isOption = (word: string, at: number): boolean =>
    /^(-|\d|\w+=)/.test(word) || /^-[Isdu]$/.test(args[at - 1] ?? '');
  const onlyLooksUp = program === 'command' && /^-v$/i.test(args[0] ?? '');
  const inner = WRAPPERS.test(program) && !onlyLooksUp ? args.findIndex((word, at) => !isOption(word, at)) + 1 : 0;
  if (inner === 0) return { commands: [command], sure: true };
  return unwrapped({ ...command, lead: [...lead, ...words.slice(0, inner)], words: words.slice(inner) });
}

/** The commands of a script that `outer` hands to a shell. */
function within(outer: Command, script: string): Line {
  const { commands, sure } = readLine(script);
  const placed = commands.map((command) => ({
    ...command,
    lead: [...outer.lead, ...command.lead],
    writesTo: [...outer.writesTo, ...command.writesTo],
    moves: [...outer.moves, ...command.moves],
    next: command === commands.at(-1) ? outer.next : command.next,
    substituted: outer.substituted || command.substituted,
    span: undefined,
  }));
  const redirection = placed.length === 0 ? [{ ...outer, words: [] }] : [];
  return { commands: [...placed, ...redirection], sure: sure && outer.literal };
}

export function isFlag(word: string): boolean {
  return word.startsWith('-');
}
