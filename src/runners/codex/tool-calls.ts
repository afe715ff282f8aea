import { parse } from 'shell-quote';
import type { ToolUse } from '../runner.ts';
import type { ThreadItem } from './messages.ts';

/** Codex shows a command as `/bin/bash -c 'LINE'`. */
export function shellLine(command: string): string {
  const [, flag, line, ...more] = parse(command, (name) => `$${name}`);
  const wrapped = (flag === '-c' || flag === '-lc') && typeof line === 'string' && more.length === 0;
  return wrapped ? line : command;
}

/** None for an item that is no tool call. A patch is one call for each file. */
export function usesIn(item: ThreadItem): ToolUse[] {
  const { id, changes = [] } = item;
  switch (item.type) {
    case 'commandExecution':
      return [{ id, name: 'Bash', input: { command: shellLine(item.command ?? '') } }];
    case 'fileChange':
      return changes
        .flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]))
        .map((file_path, at) => ({ id: `${id}:${at}`, name: 'Edit', input: { file_path, changes } }));
    case 'mcpToolCall':
      return [{ id, name: `mcp__${item.server}__${item.tool}`, input: { arguments: item.arguments } }];
    case 'webSearch':
      return [{ id, name: 'WebSearch', input: { query: item.query } }];
    default:
      return [];
  }
}
