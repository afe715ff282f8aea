// The prompts that the user is spared, because the run's config has answered them. In doubt, the user is asked.
import type { Permission } from '../../../plugin/hooks/stage-messages.ts';
import { pathWithin } from '../../project/paths.ts';
import { lineOnlyReads } from '../../project/shell/read-only.ts';
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import { isHidden, rulingOn } from '../policy/approvals.ts';
import { allowRules, allowsAnyCommand, coversCall, FILE_READERS, targetOf } from '../policy/rules.ts';
import type { StageScope, ToolUse } from '../runner.ts';
import { isSubmitTool } from './assignment.ts';

/** Claude Code asks about these even where an allow rule covers the call. */
const SAFETY_CHECK = /dangerous|sensitive|critical/i;

/** `atHome` is whether the project lies in the session's own folder, where Claude Code needs no help with files. */
export function isApproved(use: ToolUse, permission: Permission, scope: StageScope & { atHome: boolean }): boolean {
  if (permission.configured || SAFETY_CHECK.test(permission.reason ?? '')) return false;
  if (isSubmitTool(use.name)) return true;
  const { root, policy, atHome } = scope;
  if (use.name === 'Bash') return allowsAnyCommand(policy) || mayRunAsItIs(String(use.input.command), scope);
  return allowRules(policy).some((rule) => coversCall(rule, use, root)) || (!atHome && usesProjectFile(use, root));
}

/** With no fence, only the user can say that such a command may run. An allow rule of theirs does not. */
export function mayWriteAnywhere({ name, input }: ToolUse, scope: StageScope): boolean {
  if (name !== 'Bash' || allowsAnyCommand(scope.policy)) return false;
  return !lineOnlyReads(String(input.command)) && !rulingOn(String(input.command), scope).allowed;
}

/** The line to run in place of the agent's, where that would run install scripts. */
export function safeguarded(line: string, scope: StageScope): string {
  const ruling = allowsAnyCommand(scope.policy) ? undefined : rulingOn(line, scope);
  return ruling?.allowed ? ruling.line : line;
}

function mayRunAsItIs(line: string, scope: StageScope): boolean {
  const ruling = rulingOn(line, scope);
  return ruling.allowed && ruling.line === line;
}

function usesProjectFile({ name, input }: ToolUse, root: string): boolean {
  const path = pathWithin(root, targetOf(input) ?? '.');
  if (path === undefined) return false;
  if (FILE_READERS.includes(name)) return name !== 'Glob' || !/^[/~]|\.\./.test(String(input.pattern));
  return EDIT_TOOLS.includes(name) && !isHidden(path);
}
