// A subagent takes no permission rules of its own, so a stage's are matched here, in Claude Code's syntax.
import picomatch from 'picomatch';
import { EDIT_TOOLS, toolName } from '../../protocol/roles.ts';
import type { ToolUse } from '../claude/tool-calls.ts';
import { pathWithin, targetOf } from './paths.ts';

export const FILE_READERS = ['Read', 'Glob', 'Grep'];

/** What stands in a rule's brackets. Undefined for a rule about a whole tool. */
function patternOf(rule: string): string | undefined {
  return /\((.*)\)$/s.exec(rule)?.[1];
}

/** `Bash(npm test:*)` is a prefix, and a `*` anywhere else stands for any text. */
export function coversCommand(rule: string, words: readonly string[]): boolean {
  if (toolName(rule) !== 'Bash') return false;
  const pattern = patternOf(rule) ?? '*';
  const stem = pattern.replace(/[: ]\*$/, '');
  const source = stem.replace(/[.+?^${}()|[\]\\]/g, '\\$&').replaceAll('*', '.*');
  return new RegExp(`^${source}${stem === pattern ? '' : '( .*)?'}$`, 's').test(words.join(' '));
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
