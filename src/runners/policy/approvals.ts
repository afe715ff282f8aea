// The shell lines that every runner lets a stage run unasked.
import { existsSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { unix } from '../../processes/platforms/unix.ts';
import { pathWithin } from '../../project/paths.ts';
import { type Command, commandsIn, EXIT_CODE, readLine } from '../../project/shell/commands.ts';
import { type Leaf, leavesOf } from '../../project/shell/leaves.ts';
import { purposeOf } from '../../project/shell/purposes.ts';
import { onlyReads } from '../../project/shell/read-only.ts';
import { oneLine } from '../../support/text.ts';
import type { StageScope } from '../runner.ts';
import { installBy } from './installs.ts';
import { filesChangedBy, runsCheck } from './refusals.ts';
import { allowRules, allowsAnyCommand, coversCommand, ORDINARY_WORK } from './rules.ts';

export type Ruling =
  /** `line` is what is to run: the same, with the switches that keep install scripts from running. */
  | { allowed: true; line: string }
  /** `reason` is for the agent. `rule` is the entry of `settings.allow` that would let the command run. */
  | { allowed: false; reason: string; rule?: string };

/** Where a command may run, with any safeguard that it still lacks. */
type Verdict = { safeguard?: string } | { objection: string; unruly?: boolean };

/** These change how a program reports, and not which program runs. */
const HARMLESS_VARIABLE =
  /^(CI|DEBUG|(NO|FORCE)_COLOR|TZ|LANG|LC_ALL|NODE_ENV|PYTHON(DONTWRITEBYTECODE|HASHSEED|UNBUFFERED)|RUST_(BACKTRACE|LOG)|CGO_ENABLED|GOOS|GOARCH)=|^PYTHONPATH=(\.|\w[\w/-]*)$|^POETRY_INSTALLER_ONLY_BINARY=:all:$/;

/** Fewer than `onlyReads` knows: those whose every way to write, or to start a program, is ruled out. */
const PLAIN_READS = [
  /^(cat|head|tail|ls|wc|cut|tr|nl|e?grep|rg|diff|cmp|stat|jq|find|uniq|tree|du|tac)( |$)/,
  /^(which|basename|dirname|realpath|test|\[\[?|echo|printf|pwd|sleep|true|exit)( |$)/,
  /^sed -n ([\d,$;p]|\/[^/\\]*\/)+( [^-\s]\S*)*$/,
  /^sort( -[cdhnru]+| -k ?[\d,]+)*$/,
  /^git (--no-pager )?(-C \S+ )?(status|diff|log|show|blame|grep|ls-files|rev-parse)( |$)/,
];

const OPENS_NO_FILE = /^((cd|echo|exit|true|pwd)( .*)?|(head|tail|wc|sort|uniq)( -\w+| \d+)*)$/s;
const FILE_COMMANDS = ['mkdir', 'rmdir', 'touch', 'rm', 'mv', 'cp', 'tee'];
const SUBSTITUTION = /^[\d,]*s([/|#])((?:\\.|(?!\1)[^\\\n])*\1){2}g?$/;
const HOLDS_SCRIPTS = /^((package|project|turbo|nx)\.jsonc?|(GNU)?makefile|.*\.(sh|mk))$/i;
const LONGEST_RULE = 200;

/** It says nothing of refusals, which come first. */
export function rulingOn(line: string, scope: StageScope, folder = '.'): Ruling {
  if (allowsAnyCommand(scope.policy)) return { allowed: true, line };
  const { commands: written, sure } = readLine(line);
  const commands = written.map((command) => ({ ...command, moves: [folder, ...command.moves] }));
  const changed = filesChangedBy(line);
  if (!sure || commands.length === 0) return refuse('Write it as plain commands, one after another.', scope);
  // In a line that has a variable Claude Code does not see which files are used, and misses a rule such as Read(.env).
  if (line.match(EXIT_CODE) && (commands.some(readsFiles) || changed.length > 0))
    return refuse('Leave out `$?` where a line uses files. You are told the exit code.', scope);

  const editsScripts = changed.some((path) => HOLDS_SCRIPTS.test(basename(path)));
  let safe = line;
  let refusal: Ruling | undefined;
  // From the end, so that an insertion moves no command that is still to come.
  for (const command of commands.toReversed()) {
    const verdict = verdictOn(command, scope, editsScripts);
    if ('objection' in verdict) refusal = refuse(verdict.objection, scope, verdict.unruly ? undefined : command);
    else if (verdict.safeguard) safe = withSafeguard(safe, command, verdict.safeguard);
  }
  return refusal ?? { allowed: true, line: safe };
}

/** Claude Code's own rules do not see through `both`. So it is shown each such command bare too, where none can run. */
export function withBareCommands(line: string): string {
  const wrapped = commandsIn(line).filter(({ lead, words }) => lead.includes('both') && words[0] && words[0] !== 'cd');
  const spelled = (word: string): string => (/^[\w./:=@-]+$/.test(word) ? word : unix.quote([word]));
  return wrapped.map(({ words }) => `true || ${words.map(spelled).join(' ')}\n`).join('') + line;
}

function verdictOn(command: Command, scope: StageScope, editsScripts: boolean): Verdict {
  const { root, policy } = scope;
  const folder = resolve(root, ...command.moves);
  const mayChange = (path: string): boolean => policy.writes && command.literal && isOrdinaryPath(root, folder, path);
  const isInside = (path: string): boolean =>
    !path.startsWith('~') && pathWithin(root, resolve(folder, path)) !== undefined;
  const shown = `\`${oneLine(command.words.join(' '), 80)}\``;
  const unruly = (objection: string): Verdict => ({ objection, unruly: true });

  if (command.next === '&') return unruly('Nothing may be left running in the background.');
  if (command.moves.some((move) => /^[~$-]/.test(move)) || ![folder, ...command.readsFrom].every(isInside))
    return unruly('Stay inside the project.');
  if (!command.writesTo.every(mayChange)) return unruly("Send output only to the project's files, and no hidden one.");
  if (!command.literal) return unruly(`Write ${shown} out, without variables or \`$(...)\`.`);

  const words = withoutLead([...command.lead, ...command.words]);
  if (allowRules(policy).some((rule) => coversCommand(rule, words.join(' ')))) return {};
  const isSearch = words[0] === 'xargs' && /^(grep|rg|wc)$/.test(command.words[0] ?? '');
  if (words.length !== command.words.length && !isSearch) return { objection: `Run it without \`${words[0]}\`.` };
  if (readsProject(command, isInside) || runsCheck(command, scope)) return {};
  if (onlyReads(command)) return unruly('Read with cat, grep, rg, find or `sed -n`, and only inside the project.');
  const named = namedFiles(words);
  if (named)
    return named.every(mayChange) ? {} : { objection: "Name each file. It must be the project's, and not hidden." };
  if (!policy.writes) return unruly('This stage only reads.');

  const leaves = leavesOf(command, root);
  if (editsScripts && (leaves.length === 0 || leaves.some(({ script }) => script !== undefined)))
    return unruly('Change a script in one call, and run it in the next.');
  const verdicts = leaves.map((leaf) => verdictOnLeaf(leaf, command, root));
  return verdicts.find((verdict) => 'objection' in verdict) ?? verdicts.find((one) => 'safeguard' in one) ?? {};
}

function verdictOnLeaf(leaf: Leaf, command: Command, root: string): Verdict {
  const text = `\`${oneLine(leaf.words.join(' '), 80)}\``;
  const subject = leaf.script === undefined ? text : `${text}, which the script "${leaf.script}" runs,`;
  const install = installBy(leaf, root);
  if (install === undefined) {
    const purpose = purposeOf(leaf, root);
    if (purpose === 'ordinary') return {};
    if (purpose === 'outward') return { objection: `${subject} may publish, deploy or use a database.` };
    return { objection: `${subject} is not known to be ordinary work, or is not installed.` };
  }
  if ('objection' in install) return install;
  if (install.safeguard.split(' ').every((word) => [...leaf.lead, ...leaf.words].includes(word))) return {};
  const isAsTyped = command.span !== undefined && leaf.words === command.words;
  return isAsTyped ? install : { objection: `${subject} would run install scripts. Run it by itself.` };
}

function withSafeguard(line: string, { span: [start, end] = [0, 0] }: Command, safeguard: string): string {
  return safeguard.startsWith('-')
    ? `${line.slice(0, end)} ${safeguard}${line.slice(end)}`
    : `${line.slice(0, start)}${safeguard} ${line.slice(start)}`;
}

function refuse(objection: string, { policy }: StageScope, command?: Command): Ruling {
  const instead = policy.writes ? ORDINARY_WORK : "You may run read-only commands and the project's checks.";
  const reason = `${objection} ${instead} If you cannot do without it, submit \`blocked\` and name it.`;
  return { allowed: false, reason, rule: command && ruleFor(command) };
}

/** The command itself, since any part of it would allow more. A `*` would stand for any text. */
function ruleFor({ lead, words }: Command): string | undefined {
  const rule = withoutLead([...lead, ...words]).join(' ');
  return rule.length > LONGEST_RULE || /[*,()\n]/.test(rule) ? undefined : rule;
}

function withoutLead(words: string[]): string[] {
  const [first = '', second = ''] = words;
  const passesOn = /^(both|time|env|cross-env)$/.test(first) && words.length > 1;
  if (passesOn || HARMLESS_VARIABLE.test(first)) return withoutLead(words.slice(1));
  return first === 'timeout' && /^\d+[sm]?$/.test(second) ? withoutLead(words.slice(2)) : words;
}

function readsProject(command: Command, isInside: (path: string) => boolean): boolean {
  const [program, ...args] = command.words;
  if (program === undefined) return true;
  if (program === 'cd') return args.length === 1 && !args[0]?.startsWith('-') && args.every(isInside);
  const reads =
    PLAIN_READS.some((form) => form.test(command.words.join(' '))) && onlyReads({ ...command, writesTo: [] });
  return reads && args.every((arg) => !/^-.*[/~]/.test(arg) && (isInside(arg) || isNoPath(arg)));
}

/** A pattern such as `/api/users` only looks like a path. */
function isNoPath(word: string): boolean {
  const top = /^\/[^/*?[]+(?=\/|$)/.exec(word)?.[0];
  return top !== undefined && !existsSync(top);
}

/** The files of a plain file command; undefined for any other. */
function namedFiles([program = '', ...args]: string[]): string[] | undefined {
  const operands = args.filter((arg) => !/^-[Eafiprv]+$/.test(arg));
  if (program === 'sed') return SUBSTITUTION.test(operands[0] ?? '') ? operands.slice(1) : undefined;
  return FILE_COMMANDS.includes(program) ? operands : undefined;
}

function readsFiles(command: Command): boolean {
  const [program, ...args] = command.words;
  const filters = program === 'grep' && args.slice(0, -1).every((arg) => /^-[EFciv]+$/.test(arg));
  return (
    command.readsFrom.length > 0 || (onlyReads(command) && !filters && !OPENS_NO_FILE.test(command.words.join(' ')))
  );
}

/** Hidden files hold settings that run code, such as hooks. */
export function isHidden(path: string): boolean {
  return /(^|\/)\./.test(path);
}

/** Whether a shell word surely names one file or folder inside the project, and no hidden one. */
function isOrdinaryPath(root: string, folder: string, word: string): boolean {
  const path = /^[-=~]|[*?[]|\.\./.test(word) ? undefined : pathWithin(root, resolve(folder, word));
  return path !== undefined && path !== '' && !isHidden(path);
}
