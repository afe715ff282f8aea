// The prompts that the user is spared, because the run's config has answered them. In doubt, the user is asked.
import { parse } from 'shell-quote';
import type { Permission } from '../../../plugin/hooks/stage-messages.ts';
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import { allowRules } from '../claude/invocation.ts';
import type { ToolUse } from '../claude/tool-calls.ts';
import { isSubmitTool } from './assignment.ts';
import { pathWithin, targetOf } from './paths.ts';
import type { Scope } from './refusals.ts';
import { coversCall, coversCommand, FILE_READERS } from './rules.ts';

/** Claude Code asks about these even where an allow rule covers the call. */
const SAFETY_CHECK = /dangerous|sensitive|critical/i;
const SEPARATORS = ['&&', '||', ';', '|'];
const HARMLESS_REDIRECT = /\s(2>&1|[12]?> ?\/dev\/null)(?=\s|$)/g;
const TRIMS_OUTPUT = /^(head|tail)( -n)?( -?\d+)?$/;

/** `atHome` is whether the project lies in the session's own folder, where Claude Code needs no help with files. */
export function isApproved(use: ToolUse, permission: Permission, scope: Scope & { atHome: boolean }): boolean {
  if (permission.configured || SAFETY_CHECK.test(permission.reason ?? '')) return false;
  if (isSubmitTool(use.name)) return true;
  const { root, policy, atHome } = scope;
  const rules = allowRules(policy);
  if (use.name !== 'Bash') {
    return rules.some((rule) => coversCall(rule, use, root)) || (!atHome && usesProjectFile(use, root));
  }
  if (rules.includes('Bash')) return true;
  const staysInside = (words: string[]): boolean =>
    words.every((word) => !/^-.*[/~]|\.\./.test(word) && pathWithin(root, word) !== undefined);
  const isAllowed = (words: string[]): boolean =>
    rules.some((rule) => coversCommand(rule, words)) ||
    TRIMS_OUTPUT.test(words.join(' ')) ||
    (words[0] === 'cd' && words.length === 2 && words[1] !== '-' && staysInside(words)) ||
    (!atHome && permission.readOnly && staysInside(words));
  return plainCommands(String(use.input.command))?.every(isAllowed) ?? false;
}

function usesProjectFile({ name, input }: ToolUse, root: string): boolean {
  const path = pathWithin(root, targetOf(input) ?? '.');
  if (path === undefined) return false;
  if (FILE_READERS.includes(name)) return name !== 'Glob' || !/^[/~]|\.\./.test(String(input.pattern));
  // Hidden files hold settings that run code, such as hooks.
  return EDIT_TOOLS.includes(name) && !/(^|\/)\./.test(path);
}

/**
 * The words of each command in a line; undefined where the shell would do more than split it. The splitter that
 * refusals use sees through wrappers and assignments, which is right for forbidding and wrong for allowing.
 */
function plainCommands(line: string): string[][] | undefined {
  if (/[$`\\\n\r{#]/.test(line)) return undefined;
  const commands: string[][] = [[]];
  for (const token of parse(line.replace(HARMLESS_REDIRECT, ''))) {
    if (typeof token === 'string') commands.at(-1)?.push(token);
    else if ('pattern' in token) commands.at(-1)?.push(token.pattern);
    else if ('op' in token && SEPARATORS.includes(token.op)) commands.push([]);
    else return undefined;
  }
  return commands;
}
