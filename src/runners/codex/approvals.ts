// Answers Codex when it asks whether a command may run or a file be changed, by the rules of the other runners.
// No person is asked.
import type { Denial } from '../../protocol/conversation.ts';
import { toolName } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import { allowRules } from '../claude/invocation.ts';
import { refusalOf, type Scope } from '../session/refusals.ts';
import { coversCommand } from '../session/rules.ts';
import { allowEntryFor, commandsThatWrite } from '../shell/judge.ts';

export function judgeCommand(command: string, scope: Scope): Denial | undefined {
  const { policy } = scope;
  const subject = oneLine(command, 200);
  if (refusalOf({ id: '', name: 'Bash', input: { command } }, scope)) return { subject };
  // Codex has no other tool to read with, so even an agent without Bash may run commands that only read.
  const writing = commandsThatWrite(command);
  if (writing.length === 0) return undefined;
  if (!policy.tools.map(toolName).includes('Bash')) return { subject };
  const rules = allowRules(policy);
  if (writing.every(({ words }) => rules.some((rule) => coversCommand(rule, words)))) return undefined;
  return { subject, rule: allowEntryFor(command, [...policy.checkCommands, ...policy.allow]) };
}

/** `paths` are from the project's root. */
export function judgeEdit(paths: readonly string[], { root, policy }: Scope): Denial | undefined {
  const scope = { root, policy: { ...policy, protectedPaths: [...policy.protectedPaths, '.git/'] } };
  const barred = paths.find((path) => refusalOf({ id: '', name: 'Edit', input: { file_path: path } }, scope));
  // An edit whose files we were not told is refused too.
  return barred === undefined && paths.length > 0 ? undefined : { subject: `Edit ${barred ?? 'of unnamed files'}` };
}
