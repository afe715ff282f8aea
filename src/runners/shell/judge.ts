import { programName, type SimpleCommand, splitCommands } from './split.ts';

/** Programs that only read, each with the arguments that would make it write. */
const READERS: Record<string, RegExp | null> = {
  ...Object.fromEntries(
    `cat head tail ls wc cut tr nl tac grep egrep diff cmp comm stat file pwd cd echo printf true false test [ which
     basename dirname realpath readlink du jq column sleep uniq for`
      .split(/\s+/)
      .map((name) => [name, null]),
  ),
  rg: /^--pre/,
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

function gitCall({ words }: SimpleCommand): { subcommand: string; rest: string } | undefined {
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

function redirectsToFile(command: SimpleCommand): boolean {
  return command.writesTo.some((target) => !target.startsWith('/dev/'));
}

function onlyReads(command: SimpleCommand): boolean {
  if (redirectsToFile(command)) return false;
  const git = gitCall(command);
  if (git) return gitOnlyReads(git) && !git.rest.includes('--output');
  const [first, ...args] = command.words;
  if (first === undefined) return true;
  const program = programName(first);
  return Object.hasOwn(READERS, program) && !args.some((arg) => READERS[program]?.test(arg));
}

/** Those of a line's commands that are not known only to read. */
export function commandsThatWrite(line: string): SimpleCommand[] {
  return splitCommands(line).filter((command) => !onlyReads(command));
}

export function lineOnlyReads(line: string): boolean {
  return commandsThatWrite(line).length === 0;
}

function startsWithAny(command: SimpleCommand, prefixes: readonly string[]): boolean {
  return prefixes.some((prefix) =>
    splitCommands(prefix).some(
      ({ words }) => words.length > 0 && words.every((word, at) => command.words[at] === word),
    ),
  );
}

export interface GuardPolicy {
  writes: boolean;
  checkCommands: string[];
}

/** Why a shell line may not run at any permission level, in words for the agent; undefined where nothing forbids it. */
export function forbidden(line: string, policy: GuardPolicy): string | undefined {
  for (const command of splitCommands(line)) {
    const git = gitCall(command);
    // Listing what may run, and not what may not, also covers the user's aliases.
    const touchesOnlyFiles = git?.subcommand === 'apply' && !/--(index|cached|3way)|(^| )-3/.test(git.rest);
    if (git && !gitOnlyReads(git) && !touchesOnlyFiles) {
      return `git ${git.subcommand} is not allowed: the commits, index and stash are the user's. Edit, move or delete the files themselves.`;
    }
    const runsCheck = startsWithAny(command, policy.checkCommands) && !redirectsToFile(command);
    if (!policy.writes && !onlyReads(command) && !runsCheck) {
      return "This stage only reads. It may run read-only commands and the project's checks.";
    }
  }
  return undefined;
}

/** The entry for `settings.allow` that would let a refused line run: its program and subcommand. */
export function allowEntryFor(line: string, allowed: readonly string[]): string | undefined {
  const refused = commandsThatWrite(line).find((command) => !startsWithAny(command, allowed));
  const [program, ...args] = refused?.words ?? [];
  if (program === undefined) return undefined;
  const length = ['run', '-m', 'exec'].includes(args[0] ?? '') ? 2 : 1;
  const lead = args.slice(0, length);
  return [program, ...(lead.every((word) => /^[\w./:@-]+$/.test(word)) ? lead : [])].join(' ');
}
