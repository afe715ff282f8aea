// Answers Codex when it asks whether a command may run or a file be changed. No person is asked.

import { lineOnlyReads } from '../../project/shell/read-only.ts';
import type { Denial } from '../../protocol/conversation.ts';
import { toolName } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import { rulingOn } from '../policy/approvals.ts';
import { commandRefusal, refusalOf } from '../policy/refusals.ts';
import { allowsAnyCommand } from '../policy/rules.ts';
import type { StageScope, ToolUse } from '../runner.ts';
import { describeCall } from '../tool-calls.ts';

export interface Declined {
  /** For the agent. */
  reason: string;
  /** For the user. Absent where the agent need only write the command another way. */
  denial?: Denial;
}

/** `folder` is where it would run, which the agent chooses for each command. */
export function judgeCommand(line: string, scope: StageScope, folder = scope.root): Declined | undefined {
  const { policy } = scope;
  const subject = oneLine(line, 200);
  const reason = commandRefusal(line, scope);
  if (reason) return { reason, denial: { subject } };
  // Codex has no other tool to read with, so even an agent without Bash may run commands that only read.
  if (lineOnlyReads(line)) return undefined;
  if (!policy.tools.map(toolName).includes('Bash'))
    return { reason: 'You may run only commands that read.', denial: { subject } };
  if (allowsAnyCommand(policy)) return undefined;
  const ruling = rulingOn(line, scope, folder);
  if (!ruling.allowed) return { reason: ruling.reason, denial: { subject, rule: ruling.rule } };
  // Codex takes a yes or a no, and no other command.
  return ruling.line === line
    ? undefined
    : { reason: `Install scripts must not run. Run this instead: ${ruling.line}` };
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
