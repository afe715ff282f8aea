// The prompts that the user is spared, because the run's config has answered them. In doubt, the user is asked.
import type { Permission } from '../../../plugin/hooks/stage-messages.ts';
import { pathWithin } from '../../project/paths.ts';
import { lineOnlyReads } from '../../project/shell/read-only.ts';
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import { isHidden, rulingOn } from '../policy/approvals.ts';
import { allowRules, coversCall, FILE_READERS, targetOf } from '../policy/rules.ts';
import type { StageScope, ToolUse } from '../runner.ts';
import { isSubmitTool } from './assignment.ts';

/** Claude Code asks about these even where an allow rule covers the call. */
const SAFETY_CHECK = /dangerous|sensitive|critical/i;

/** `atHome` is whether the project lies in the session's own folder, where Claude Code needs no help with files. */
export function isApproved(use: ToolUse, permission: Permission, scope: StageScope & { atHome: boolean }): boolean {
  if (permission.configured || SAFETY_CHECK.test(permission.reason ?? '')) return false;
  if (isSubmitTool(use.name)) return true;
  const { root, policy, atHome } = scope;
  if (use.name === 'Bash') return safeguarded(String(use.input.command), scope) === use.input.command;
  return allowRules(policy).some((rule) => coversCall(rule, use, root)) || (!atHome && usesProjectFile(use, root));
}

/** With no fence, only the user can say that such a command may run. An allow rule of theirs does not. */
export function mayWriteAnywhere({ name, input }: ToolUse, scope: StageScope): boolean {
  return name === 'Bash' && !lineOnlyReads(String(input.command)) && !rulingOn(String(input.command), scope).allowed;
}

/** A line that may run unasked, with install scripts off. Undefined for any other. */
export function safeguarded(line: string, scope: StageScope): string | undefined {
  const ruling = rulingOn(line, scope);
  return ruling.allowed ? ruling.line : undefined;
}

function usesProjectFile({ name, input }: ToolUse, root: string): boolean {
  const path = pathWithin(root, targetOf(input) ?? '.');
  if (path === undefined) return false;
  if (FILE_READERS.includes(name)) return name !== 'Glob' || !/^[/~]|\.\./.test(String(input.pattern));
  return EDIT_TOOLS.includes(name) && !isHidden(path);
}
