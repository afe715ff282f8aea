// What a stage may not do, whatever the session's mode and whatever the user would answer at a prompt.
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import type { ToolUse } from '../claude/tool-calls.ts';
import type { AgentRequest } from '../runner.ts';
import { forbidden } from '../shell/judge.ts';
import { programName, type SimpleCommand, splitCommands } from '../shell/split.ts';
import { pathWithin, targetOf } from './paths.ts';
import { coversCall, coversCommand } from './rules.ts';

export type Scope = Pick<AgentRequest, 'root' | 'policy'>;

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

function commandRefusal(line: string, scope: Scope): string | undefined {
  const commands = splitCommands(line);
  const rule = scope.policy.deniedUses.find((denied) => commands.some(({ words }) => coversCommand(denied, words)));
  return rule ? ruledOut(rule) : (forbidden(line, scope.policy) ?? protection(commands.flatMap(changedBy), scope));
}

function ruledOut(rule: string): string {
  return `Your agent file forbids ${rule}.`;
}

function changedBy({ words: [first = '', ...operands], writesTo }: SimpleCommand): string[] {
  const program = programName(first);
  const editsInPlace = program === 'sed' && operands.some((word) => /^(-\w*i|--in-place)/.test(word));
  if (editsInPlace || CHANGES_ITS_OPERANDS.includes(program)) return [...operands, ...writesTo];
  return CHANGES_ITS_LAST.includes(program) ? [...operands.slice(-1), ...writesTo] : writesTo;
}

function protection(targets: string[], { root, policy }: Scope): string | undefined {
  // Most file systems of macOS and Windows ignore case.
  const paths = targets.map((target) => `${pathWithin(root, target)}/`.toLowerCase());
  const kept = policy.protectedPaths.find((entry) =>
    paths.some((path) => path.startsWith(entry.toLowerCase().replace(/\/?$/, '/'))),
  );
  return kept && `${kept} is not yours to change.`;
}
