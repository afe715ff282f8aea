// Whether a command only reads, and what it reads.

import type { FileRead } from '../../protocol/conversation.ts';
import { operandsOf } from './arguments.ts';
import { type Command, commandsIn, programName, readLine } from './commands.ts';

const READERS =
  /^(cat|head|tail|ls|wc|cut|tr|nl|tac|e?grep|diff|cmp|comm|stat|file|pwd|cd|echo|printf|true|false|test|\[\[?|which|basename|dirname|realpath|readlink|du|jq|column|sleep|exit|read)$/;
/** These only read too, unless they have such an argument. */
const WRITING_FLAGS = new Map([
  ['rg', /^--(pre|hostname-bin)/],
  ['find', /^-(delete|exec|ok|fprint|fls)/],
  ['sed', /^(-\w*[iIf]|--(i|fi))/],
  ['sort', /^(-\w*o|--(o|co))/],
  ['tree', /^-\w*o/],
]);

const GIT_READERS =
  /^(status|diff(-tree|-files|-index)?|log|show(-ref)?|blame|grep|ls-(files|tree)|cat-file|rev-(parse|list)|describe|shortlog|merge-base|name-rev|check-(ignore|attr)|for-each-ref|count-objects|version|help)$/;

/** Commands that can do either, with the arguments under which they only list. */
const GIT_LISTINGS = [
  /^branch ((-[arv]+ ?|--(all|remotes|show-current) ?)*$|--list|--contains|--merged)/,
  /^tag ($|-l|--list|--contains)/,
  /^(stash (list|show)|worktree list|remote ((-v)?$|show|get-url))/,
  /^(submodule (status.*)?|reflog (show.*)?)$/,
  /^config (--get|--list|-l|get|list|[\w.-]+$)/,
];

/** `./script/test` is the project's own, whatever its name. */
const OF_THE_SYSTEM = /^((\/usr(\/local)?|\/opt\/homebrew)?\/bin\/)?[^\\/]*$/;
/** The patterns and replacements of a sed script. In what is left, `w` writes a file and `e` runs a command. */
const SED_TEXT = /s(\W)(?:(?:\\.|(?!\1)[^\\])*\1){2}|\/(?:\\.|[^\\/])*\//gs;

/** Variables and git's settings that can name a program for a reader to start. With no terminal, none starts a pager. */
const STARTING_VARIABLE = /^(GIT_(?!PAGER=)|LD_|DYLD_|RIPGREP_|(PATH|HOME|XDG_CONFIG_HOME)\+?=)/;
const STARTING_OPTION = /(^| )(-c (?!color\.|core\.(pager|quote[pP]ath)=)|--(config-env|exec-path))/;

const TO_THE_END = Number.MAX_SAFE_INTEGER;

interface GitCall {
  /** Git's own, which come before the subcommand. */
  options: string;
  subcommand: string;
  rest: string;
  lists: boolean;
}

function gitCall({ words }: Command): GitCall | undefined {
  if (programName(words[0]) !== 'git') return undefined;
  let at = 1;
  while (words[at]?.startsWith('-')) at += ['-C', '-c', '--git-dir', '--work-tree'].includes(words[at] ?? '') ? 2 : 1;
  const [subcommand = 'help', rest] = [words[at], words.slice(at + 1).join(' ')];
  return {
    options: words.slice(1, at).join(' '),
    subcommand,
    rest,
    lists: GIT_READERS.test(subcommand) || GIT_LISTINGS.some((form) => form.test(`${subcommand} ${rest}`)),
  };
}

export function redirectedTo(command: Command): string[] {
  return command.writesTo.filter((target) => !target.startsWith('/dev/'));
}

export function onlyReads(command: Command): boolean {
  const [first, ...args] = command.words;
  if (redirectedTo(command).length > 0 || !OF_THE_SYSTEM.test(first ?? '')) return false;
  if (command.lead.some((word) => STARTING_VARIABLE.test(word))) return false;
  const git = gitCall(command);
  if (git)
    return (
      git.lists && !STARTING_OPTION.test(git.options) && !/--output|--open-files-in-pager|^(.* )?-O/.test(git.rest)
    );
  const program = programName(first);
  // Its second operand is the file that it writes.
  if (program === 'uniq') return operandsOf(args).filter((arg) => !/^\d+$/.test(arg)).length < 2;
  if (program === 'command') return /^-v$/i.test(args[0] ?? '');
  if (program === 'sed' && sedScripts(args).some((script) => /[wWe]/.test(script.replace(SED_TEXT, '')))) return false;
  const flags = WRITING_FLAGS.get(program);
  return flags ? !args.some((arg) => flags.test(arg)) : first === undefined || READERS.test(program);
}

function sedScripts(args: readonly string[]): string[] {
  const given = args.flatMap((arg, at) => {
    const attached = /^(?:-\w*?e|--expression=?)(.*)/s.exec(arg)?.[1];
    return attached === undefined ? [] : attached || (args[at + 1] ?? '');
  });
  return given.length > 0 ? given : operandsOf(args).slice(0, 1);
}

export function lineOnlyReads(line: string): boolean {
  const { commands, sure } = readLine(line);
  return sure && commands.every(onlyReads);
}

/** The subcommand, where a command is git's and may change more than the files of the working tree. */
export function gitWrite(command: Command): string | undefined {
  const git = gitCall(command);
  // Listing what may run, and not what may not, also covers the user's aliases.
  if (git === undefined || git.lists) return undefined;
  const touchesOnlyFiles = git.subcommand === 'apply' && !/--(index|cached|3way)|(^| )-3/.test(git.rest);
  return touchesOnlyFiles ? undefined : git.subcommand;
}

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
  const searches = ({ words }: Command): boolean =>
    (words[0] === 'git' && words.some((word) => ['diff', 'show', 'grep'].includes(word))) ||
    (['grep', 'rg'].includes(words[0] ?? '') && operandsOf(words).length > 2);
  return shellReads(line).length > 0 || commandsIn(line).some(searches);
}
