import { type Command, isFlag, programName, readLine } from './commands.ts';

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
