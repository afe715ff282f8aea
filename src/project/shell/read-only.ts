// Whether a command only reads, and what it reads.

import type { FileRead } from '../../protocol/conversation.ts';
import { type Command, commandsIn, isFlag, programName, readLine } from './commands.ts';

/** Programs that only read, each with the arguments that would make it write. */
const READERS: Record<string, RegExp | null> = {
  ...Object.fromEntries(
    `cat head tail ls wc cut tr nl tac grep egrep diff cmp comm stat file pwd cd echo printf true false test [ [[ which
     basename dirname realpath readlink du jq column sleep exit read`
      .split(/\s+/)
      .map((name) => [name, null]),
  ),
  rg: /^--(pre|hostname-bin)/,
  find: /^-(delete|exec|ok|fprint|fls)/,
  sed: /^(-\w*i|--in-place)/,
  sort: /^(-\w*o|--output)/,
  tree: /^-o/,
};

const GIT_READERS = new Set(
  `status diff log show blame grep ls-files ls-tree cat-file rev-parse rev-list describe shortlog merge-base name-rev
   diff-tree diff-files diff-index check-ignore check-attr for-each-ref show-ref count-objects version help`.split(
    /\s+/,
  ),
);

/** Commands that can do either, with the arguments under which they only list. */
const GIT_LISTINGS: Record<string, RegExp> = {
  branch: /^(-[arv]+ ?|--(all|remotes|show-current) ?)*$|^(--list|--contains|--merged)/,
  tag: /^$|^(-l|--list|--contains)/,
  stash: /^(list|show)/,
  remote: /^(-v)?$|^(show|get-url)/,
  worktree: /^list/,
  submodule: /^(status.*)?$/,
  reflog: /^(show.*)?$/,
  config: /^(--get|--list|-l|get|list)|^[\w.-]+$/,
};

const TO_THE_END = Number.MAX_SAFE_INTEGER;

function gitCall({ words }: Command): { subcommand: string; rest: string } | undefined {
  if (programName(words[0] ?? '') !== 'git') return undefined;
  let at = 1;
  while (words[at]?.startsWith('-')) at += ['-C', '-c', '--git-dir', '--work-tree'].includes(words[at] ?? '') ? 2 : 1;
  return { subcommand: words[at] ?? 'help', rest: words.slice(at + 1).join(' ') };
}

function gitOnlyReads({ subcommand, rest }: { subcommand: string; rest: string }): boolean {
  return (
    GIT_READERS.has(subcommand) ||
    (Object.hasOwn(GIT_LISTINGS, subcommand) && GIT_LISTINGS[subcommand]?.test(rest) === true)
  );
}

export function redirectedTo(command: Command): string[] {
  return command.writesTo.filter((target) => !target.startsWith('/dev/'));
}

export function onlyReads(command: Command): boolean {
  if (redirectedTo(command).length > 0) return false;
  const git = gitCall(command);
  if (git) return gitOnlyReads(git) && !/--output|--open-files-in-pager|^(.* )?-O/.test(git.rest);
  const [first, ...args] = command.words;
  if (first === undefined) return true;
  const program = programName(first);
  // Its second operand is the file that it writes.
  if (program === 'uniq') return args.filter((arg) => !isFlag(arg) && !/^\d+$/.test(arg)).length < 2;
  if (program === 'command') return /^-v$/i.test(args[0] ?? '');
  return Object.hasOwn(READERS, program) && !args.some((arg) => READERS[program]?.test(arg));
}

export function lineOnlyReads(line: string): boolean {
  const { commands, sure } = readLine(line);
  return sure && commands.every(onlyReads);
}

/** The subcommand, where a command is git's and may change more than the files of the working tree. */
export function gitWrite(command: Command): string | undefined {
  const git = gitCall(command);
  // Listing what may run, and not what may not, also covers the user's aliases.
  if (git === undefined || gitOnlyReads(git)) return undefined;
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
  const searches = ({ words }: { words: string[] }): boolean =>
    (words[0] === 'git' && words.some((word) => ['diff', 'show', 'grep'].includes(word))) ||
    (['grep', 'rg'].includes(words[0] ?? '') && words.filter((word) => !word.startsWith('-')).length > 2);
  return shellReads(line).length > 0 || commandsIn(line).some(searches);
}
