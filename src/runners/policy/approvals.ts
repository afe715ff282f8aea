// The shell lines that every runner lets a stage run unasked. What becomes of any other is up to the runner.
import type { Scope } from '../runner.ts';
import { plainCommands } from '../shell/plain.ts';
import { onlyReads } from '../shell/read-only.ts';
import { type SimpleCommand, splitCommands } from '../shell/split.ts';
import { isOrdinaryPath, pathWithin } from './paths.ts';
import { filesChangedBy } from './refusals.ts';
import { allowRules, coversCommand } from './rules.ts';
import { spellingsOf } from './spellings.ts';

/** These change how a program reports, and not which program runs. */
const HARMLESS_VARIABLE =
  /^(CI|DEBUG|(NO|FORCE)_COLOR|TZ|LANG|LC_ALL|NODE_ENV|PYTHON(DONTWRITEBYTECODE|HASHSEED|UNBUFFERED)|RUST_BACKTRACE|CGO_ENABLED)=|^PYTHONPATH=(\.|\w[\w/-]*)$/;

/** Fewer than `onlyReads` knows: those whose every way to write, or to start a program, is ruled out. */
const PLAIN_READS = [
  /^(cat|head|tail|ls|wc|cut|tr|nl|e?grep|diff|cmp|stat|jq|find|echo|pwd|true|exit)( |$)/,
  /^rg(?!.* --hostname-bin) /s,
  /^sed -n [\d,$;p]+( [^-\s]\S*)*$/,
  /^(sort|uniq)( -[cdhnru]+)*$/,
  /^git (--no-pager )?(-C \S+ )?(status|diff|log|show|blame|ls-files|rev-parse)( |$)/,
];

const OPENS_NO_FILE = /^((cd|echo|exit|true|pwd)( .*)?|(head|tail|wc|sort|uniq)( -\w+| \d+)*)$/s;

const FILE_COMMANDS = ['mkdir', 'rmdir', 'touch', 'rm', 'mv', 'cp'];

/** It says nothing of refusals, which come first, nor of a level that allows any command. */
export function isAllowed(line: string, scope: Scope): boolean {
  const { root, policy } = scope;
  const commands = plainCommands(line)?.map(({ words, writesTo }) => ({ words: withoutLead(words), writesTo })) ?? [];
  // In a line that has a variable Claude Code does not see which files are used, and misses a rule such as Read(.env).
  if (line.includes('$?') && (commands.some(readsFiles) || filesChangedBy(line).length > 0)) return false;
  // After a move to another folder, a path no longer says which file it names.
  const moves = commands.some(
    ({ words: [program, folder = '~'] }) => program === 'cd' && pathWithin(root, folder) !== '',
  );
  const mayChange = (path: string): boolean => policy.writes && !moves && isOrdinaryPath(root, path);
  const passes = ({ words, writesTo }: SimpleCommand): boolean =>
    writesTo.every(mayChange) &&
    (isListed(words, scope) || readsProject(words, root) || (namedFiles(words)?.every(mayChange) ?? false));
  return commands.length > 0 && commands.every(passes);
}

/** The entry for `settings.allow` that would let a denied line run: a program and its subcommand. */
export function allowEntryFor(line: string, scope: Scope): string | undefined {
  const denied = splitCommands(line).find((command) => !onlyReads(command) && !isListed(command.words, scope));
  const [program, ...args] = denied?.words ?? [];
  if (program === undefined) return undefined;
  const length = ['run', '-m', 'exec'].includes(args[0] ?? '') ? 2 : 1;
  const lead = args.slice(0, length);
  return [program, ...(lead.every((word) => /^[\w./:@-]+$/.test(word)) ? lead : [])].join(' ');
}

function withoutLead(words: string[]): string[] {
  const [first = '', second = ''] = words;
  if (first === 'time' || HARMLESS_VARIABLE.test(first)) return withoutLead(words.slice(1));
  return first === 'timeout' && /^\d+[sm]?$/.test(second) ? withoutLead(words.slice(2)) : words;
}

function isListed(words: string[], scope: Scope): boolean {
  const rules = allowRules(scope.policy);
  return spellingsOf(words, scope).some((command) => rules.some((rule) => coversCommand(rule, command)));
}

function readsProject(words: string[], root: string): boolean {
  const [program, ...args] = words;
  const reads =
    program === 'cd'
      ? args.length === 1 && !args[0]?.startsWith('-')
      : PLAIN_READS.some((form) => form.test(words.join(' '))) && onlyReads({ words, writesTo: [] });
  return reads && args.every((arg) => !/^-.*[/~]|(^|\/)\.\.(\/|$)/.test(arg) && pathWithin(root, arg) !== undefined);
}

function readsFiles(command: SimpleCommand): boolean {
  const [program, ...args] = command.words;
  const filters = program === 'grep' && args.slice(0, -1).every((arg) => /^-[EFciv]+$/.test(arg));
  return onlyReads(command) && !filters && !OPENS_NO_FILE.test(command.words.join(' '));
}

/** The operands of a plain file command; undefined for any other. */
function namedFiles([program = '', ...args]: string[]): string[] | undefined {
  return FILE_COMMANDS.includes(program) ? args.filter((arg) => !/^-[fprv]+$/.test(arg)) : undefined;
}
