// A stage's permission rules, in Claude Code's syntax. Neither a subagent nor Codex takes any, so they are matched here.

import picomatch from 'picomatch';
import { pathWithin } from '../../project/paths.ts';
import { EDIT_TOOLS, toolName } from '../../protocol/roles.ts';
import { literally } from '../../support/text.ts';
import type { Policy, ToolUse } from '../runner.ts';

export const FILE_READERS = ['Read', 'Glob', 'Grep'];

/** What a stage that writes is told, in its brief and with each refusal. */
export const ORDINARY_WORK =
  "You may run read-only commands, the project's own scripts and installed tools that build, test, lint, format or generate code, and `node -e` or `python -c`. You may add or remove a dependency with the project's package manager; its install scripts do not run. Keep to the project's folder, and use no shell variables or `$(...)`.";

/** Allowed by the permission mode or by the rules for commands, never wholesale. */
const GOVERNED_TOOLS = ['Bash', ...FILE_READERS, ...EDIT_TOOLS];

/** What a stage may do unasked. */
export function allowRules({ tools, writes, level, checkCommands, allow }: Policy): string[] {
  const listed = tools.filter((entry) => entry.includes('(') || !GOVERNED_TOOLS.includes(entry));
  const commands = writes && level === 'shell' ? ['Bash'] : [...checkCommands, ...(writes ? allow : [])].map(asRule);
  return [...listed, ...commands];
}

export function asRule(entry: string): string {
  return /^[A-Z]\w*(\(.*\))?$/s.test(entry) ? entry : `Bash(${entry.replace(/(:| )\*$/, '')}:*)`;
}

export function allowsAnyCommand(policy: Policy): boolean {
  return allowRules(policy).includes('Bash');
}

/** What stands in a rule's brackets. Undefined for a rule about a whole tool. */
function patternOf(rule: string): string | undefined {
  return /\((.*)\)$/s.exec(rule)?.[1];
}

/** `Bash(npm test:*)` is a prefix, and a `*` anywhere else stands for any text. */
export function coversCommand(rule: string, command: string): boolean {
  if (toolName(rule) !== 'Bash') return false;
  const pattern = patternOf(rule) ?? '*';
  const stem = pattern.replace(/[: ]\*$/, '');
  const source = stem.split('*').map(literally).join('.*');
  return new RegExp(`^${source}${stem === pattern ? '' : '( .*)?'}$`, 's').test(command);
}

/** For any tool but Bash. `Edit` and `Read` rules hold for every tool that edits, or reads, a file. */
export function coversCall(rule: string, { name, input }: ToolUse, root: string): boolean {
  const tool = toolName(rule);
  const family = { Edit: EDIT_TOOLS, Read: FILE_READERS }[tool] ?? [tool];
  if (!family.includes(name) && !name.startsWith(`${tool}__`)) return false;
  const pattern = patternOf(rule);
  if (pattern === undefined) return true;
  if (pattern.startsWith('domain:')) {
    const url = String(input.url);
    return URL.canParse(url) && picomatch.isMatch(new URL(url).hostname, pattern.slice('domain:'.length));
  }
  const path = pathWithin(root, targetOf(input) ?? '.');
  const glob = pattern.includes('/') ? pattern.replace(/^\.?\/|\/$/g, '') : `**/${pattern}`;
  return path !== undefined && glob !== '' && picomatch.isMatch(path, [glob, `${glob}/**`], { dot: true });
}

/** The file or folder that a file tool is aimed at. */
export function targetOf(input: Record<string, unknown>): string | undefined {
  return [input.file_path, input.notebook_path, input.path].find((value) => typeof value === 'string');
}
