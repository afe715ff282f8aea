// Whether Codex may make a call. No person is asked.
import { resolve } from 'node:path';
import { readLine } from '../../project/shell/commands.ts';
import { lineOnlyReads } from '../../project/shell/read-only.ts';
import type { Denial } from '../../protocol/conversation.ts';
import { toolName } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import { rulingOn } from '../policy/approvals.ts';
import { commandRefusal, refusalOf } from '../policy/refusals.ts';
import type { StageScope, ToolUse } from '../runner.ts';
import { describeCall } from '../tool-calls.ts';
import type { HookedCall } from './messages.ts';

export interface Declined {
  /** For the agent. */
  reason: string;
  /** For the user. Absent where the agent need only write the command another way. */
  denial?: Denial;
}

/** With the names that agent files use. A patch is one call for each file. */
export function usesOf({ tool_name: name, tool_input: input, tool_use_id: id, cwd }: HookedCall): ToolUse[] {
  if (name !== 'apply_patch') return [{ id, name, input }];
  const files = String(input.command).matchAll(/^\s*\*\*\* (?:(?:Add|Update|Delete) File|Move to): (.+)$/gm);
  return [...files].map(([, path = ''], at) => ({
    id: `${id}:${at}`,
    name: 'Edit',
    input: { patch: input.command, file_path: resolve(cwd, path.trim()) },
  }));
}

export function judgeCall(call: HookedCall, scope: StageScope): Declined | undefined {
  const { tool_name: name, tool_input: input, cwd } = call;
  if (name === 'Bash') return judgeCommand(String(input.command), scope, cwd);
  if (name === 'apply_patch') return judgeEdit(usesOf(call), scope);
  const reason = refusalOf({ id: '', name, input }, scope);
  return reason === undefined ? undefined : { reason, denial: { subject: name } };
}

/** `folder` is where it would run, which the agent chooses for each command. */
export function judgeCommand(line: string, scope: StageScope, folder = scope.root): Declined | undefined {
  const { policy } = scope;
  const subject = oneLine(line, 200);
  const reason = commandRefusal(line, scope, folder);
  if (reason) return { reason, denial: { subject } };
  // Codex has no other tool to read with, so even an agent without Bash may run commands that only read.
  if (lineOnlyReads(line) || isPatch(line)) return undefined;
  if (!policy.tools.map(toolName).includes('Bash'))
    return { reason: 'You may run only commands that read.', denial: { subject } };
  if (policy.level === 'sandbox') return undefined;
  const ruling = rulingOn(line, scope, folder);
  if (!ruling.allowed) return { reason: ruling.reason, denial: { subject, rule: ruling.rule } };
  // Codex is given only a yes or a no, by an exit code, since it runs a call whose hook's answer it cannot read.
  return ruling.line === line
    ? undefined
    : { reason: `Install scripts must not run. Run this instead: ${ruling.line}` };
}

/** Such a line is put to us again, as the patch that it holds. */
function isPatch(line: string): boolean {
  const { commands, sure } = readLine(line);
  return sure && commands.every(({ words, writesTo }) => /^(apply_patch|cd)$/.test(words[0] ?? '') && !writesTo.length);
}

export function judgeEdit(edits: readonly ToolUse[], { root, policy }: StageScope): Declined | undefined {
  // An edit whose files we were not told is refused too.
  if (edits.length === 0) return { reason: 'Name the files to edit.', denial: { subject: 'Edit of unnamed files' } };
  const scope = { root, policy: { ...policy, protectedPaths: [...policy.protectedPaths, '.git/'] } };
  for (const edit of edits) {
    const reason = refusalOf(edit, scope);
    if (reason) return { reason, denial: { subject: `Edit ${describeCall(edit, root).path}` } };
  }
  return undefined;
}
