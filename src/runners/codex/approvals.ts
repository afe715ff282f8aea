// Answers Codex when it asks whether a command may run or a file be changed. No person is asked.
import { isAbsolute } from 'node:path';
import type { Denial } from '../../protocol/conversation.ts';
import { toolName } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import type { Policy } from '../runner.ts';
import { allowEntryFor, forbidden, lineOnlyRuns, lineRunsAny } from '../shell/judge.ts';
import { splitCommands } from '../shell/split.ts';

/** `fromRoot` gives a path that the command names as one from the project's root. */
export function judgeCommand(line: string, policy: Policy, fromRoot: (path: string) => string): Denial | undefined {
  const subject = oneLine(line, 200);
  const written = splitCommands(line).flatMap(({ writesTo }) => writesTo.map(fromRoot));
  const barred =
    forbidden(line, policy) !== undefined ||
    lineRunsAny(line, prefixesIn(policy.deniedUses)) ||
    written.some((path) => isProtected(path, policy));
  if (barred) return { subject };
  // Codex has no other tool to read with, so even an agent without Bash may run commands that only read.
  if (!policy.tools.map(toolName).includes('Bash')) return lineOnlyRuns(line, []) ? undefined : { subject };
  if (policy.level === 'shell' || policy.allow.includes('Bash')) return undefined;
  const listed = policy.tools.filter((tool) => tool.includes('('));
  const allowed = [...policy.checkCommands, ...prefixesIn([...policy.allow, ...listed])];
  return lineOnlyRuns(line, allowed) ? undefined : { subject, rule: allowEntryFor(line, allowed) };
}

/** `paths` are from the project's root. */
export function judgeEdit(paths: readonly string[], policy: Policy): Denial | undefined {
  const isOutside = (path: string): boolean => path.startsWith('../') || isAbsolute(path);
  const barred = paths.find((path) => !policy.writes || isOutside(path) || isProtected(path, policy));
  // An edit whose files we were not told is refused too.
  return barred === undefined && paths.length > 0 ? undefined : { subject: `Edit ${barred ?? 'of unnamed files'}` };
}

/** In lower case, because a file system may take one spelling for another. */
function isProtected(path: string, { protectedPaths }: Policy): boolean {
  return [...protectedPaths, '.git/'].some((entry) =>
    `${path}/`.toLowerCase().startsWith(entry.replace(/\/?$/, '/').toLowerCase()),
  );
}

/** The commands among entries such as `npm install`, `Bash(make:*)` and `Read(.env)`. */
function prefixesIn(entries: readonly string[]): string[] {
  return entries.flatMap((entry) => {
    const command = /^[A-Z]\w*(\(.*\))?$/s.test(entry) ? /^Bash\((.*)\)$/s.exec(entry)?.[1] : entry;
    return command?.replace(/[: ]?\*$/, '') ?? [];
  });
}
