// What a stage may not do, at any level and on any runner, whatever the user would answer at a prompt.
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import type { Scope, ToolUse } from '../runner.ts';
import { gitWrite, onlyReads, redirectedTo } from '../shell/read-only.ts';
import { programName, type SimpleCommand, splitCommands } from '../shell/split.ts';
import { pathWithin, targetOf } from './paths.ts';
import { asRule, coversCall, coversCommand } from './rules.ts';
import { spellingsOf } from './spellings.ts';

const CHANGES_ITS_OPERANDS = ['rm', 'rmdir', 'mv', 'tee', 'touch', 'truncate', 'mkdir', 'chmod'];
const CHANGES_ITS_LAST = ['cp', 'ln'];

/** Why a call may not run, in words for the agent; undefined where nothing forbids it. */
export function refusalOf(use: ToolUse, scope: Scope): string | undefined {
  const { root, policy } = scope;
  if (use.name === 'Bash') return commandRefusal(String(use.input.command), scope);
  const rule = policy.deniedUses.find((denied) => coversCall(denied, use, root));
  if (rule) return ruledOut(rule);
  if (!EDIT_TOOLS.includes(use.name)) return undefined;
  if (!policy.writes) return 'This stage only reads.';
  const target = targetOf(use.input) ?? '';
  if (pathWithin(root, target) === undefined) return `Edit only files inside ${root}.`;
  return protection([target], scope);
}

export function commandRefusal(line: string, scope: Scope): string | undefined {
  const reasons = splitCommands(line).flatMap((command) => objectionTo(command, scope) ?? []);
  return reasons[0] ?? protection(filesChangedBy(line), scope);
}

/** Those that the line itself names, as it names them. */
export function filesChangedBy(line: string): string[] {
  return splitCommands(line).flatMap((command) => [...changedOperands(command), ...redirectedTo(command)]);
}

function objectionTo(command: SimpleCommand, scope: Scope): string | undefined {
  const { deniedUses, writes, checkCommands } = scope.policy;
  const spellings = spellingsOf(command.words, scope);
  const covers = (rule: string): boolean => spellings.some((spelling) => coversCommand(rule, spelling));
  const rule = deniedUses.find(covers);
  if (rule) return ruledOut(rule);
  const subcommand = gitWrite(command);
  if (subcommand !== undefined) {
    return `git ${subcommand} is not allowed: the commits, index and stash are the user's. Edit, move or delete the files themselves.`;
  }
  const runsCheck = checkCommands.map(asRule).some(covers) && redirectedTo(command).length === 0;
  if (writes || runsCheck || onlyReads(command)) return undefined;
  return "This stage only reads. It may run read-only commands and the project's checks.";
}

function ruledOut(rule: string): string {
  return `Your agent file forbids ${rule}.`;
}

function changedOperands({ words: [first = '', ...operands] }: SimpleCommand): string[] {
  const program = programName(first);
  const editsInPlace = program === 'sed' && operands.some((word) => /^(-\w*i|--in-place)/.test(word));
  if (editsInPlace || CHANGES_ITS_OPERANDS.includes(program)) return operands;
  return CHANGES_ITS_LAST.includes(program) ? operands.slice(-1) : [];
}

function protection(targets: string[], { root, policy }: Scope): string | undefined {
  // Most file systems of macOS and Windows ignore case.
  const paths = targets.map((target) => `${pathWithin(root, target)}/`.toLowerCase());
  const kept = policy.protectedPaths.find((entry) =>
    paths.some((path) => path.startsWith(entry.toLowerCase().replace(/\/?$/, '/'))),
  );
  return kept && `${kept} is not yours to change.`;
}
