// Answers Codex when it asks whether a command may run or a file be changed. No person is asked.

import { lineOnlyReads } from '../../project/shell/read-only.ts';
import type { Denial } from '../../protocol/conversation.ts';
import { toolName } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import { rulingOn } from '../policy/approvals.ts';
import { commandRefusal, refusalOf } from '../policy/refusals.ts';
import { allowsAnyCommand } from '../policy/rules.ts';
import type { StageScope } from '../runner.ts';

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

/** `paths` are from the project's root. */
export function judgeEdit(paths: readonly string[], { root, policy }: StageScope): Declined | undefined {
  const scope = { root, policy: { ...policy, protectedPaths: [...policy.protectedPaths, '.git/'] } };
  const refusal = (path: string): string | undefined =>
    refusalOf({ id: '', name: 'Edit', input: { file_path: path } }, scope);
  // An edit whose files we were not told is refused too.
  if (paths.length === 0) return { reason: 'Name the files to edit.', denial: { subject: 'Edit of unnamed files' } };
  const barred = paths.find(refusal);
  return barred === undefined ? undefined : { reason: refusal(barred) ?? '', denial: { subject: `Edit ${barred}` } };
}
