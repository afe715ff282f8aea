// Answers Codex when it asks whether a command may run or a file be changed. No person is asked.
import type { Denial } from '../../protocol/conversation.ts';
import { toolName } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import { allowEntryFor, isAllowed } from '../policy/approvals.ts';
import { commandRefusal, refusalOf } from '../policy/refusals.ts';
import { allowsAnyCommand } from '../policy/rules.ts';
import type { Scope } from '../runner.ts';
import { lineOnlyReads } from '../shell/read-only.ts';

/** `folder` is where it would run, which the agent chooses for each command. */
export function judgeCommand(line: string, scope: Scope, folder = scope.root): Denial | undefined {
  const { policy } = scope;
  const subject = oneLine(line, 200);
  if (commandRefusal(line, scope)) return { subject };
  // Codex has no other tool to read with, so even an agent without Bash may run commands that only read.
  if (lineOnlyReads(line)) return undefined;
  if (!policy.tools.map(toolName).includes('Bash')) return { subject };
  if (allowsAnyCommand(policy) || isAllowed(`cd '${folder.replaceAll("'", `'"'"'`)}'\n${line}`, scope))
    return undefined;
  return { subject, rule: allowEntryFor(line, scope) };
}

/** `paths` are from the project's root. */
export function judgeEdit(paths: readonly string[], { root, policy }: Scope): Denial | undefined {
  const scope = { root, policy: { ...policy, protectedPaths: [...policy.protectedPaths, '.git/'] } };
  const barred = paths.find((path) => refusalOf({ id: '', name: 'Edit', input: { file_path: path } }, scope));
  // An edit whose files we were not told is refused too.
  return barred === undefined && paths.length > 0 ? undefined : { subject: `Edit ${barred ?? 'of unnamed files'}` };
}
