import { resolve } from 'node:path';
import { parse } from 'shell-quote';
import { fileMeant } from '../../project/paths.ts';
import { lineOnlyReads } from '../../project/shell/read-only.ts';
import { shellReads } from '../../project/shell/reads.ts';
import type { ToolCall } from '../../protocol/conversation.ts';
import { oneLine } from '../../support/text.ts';
import type { ThreadItem } from './messages.ts';

/** Codex shows a command as `/bin/bash -c 'LINE'`. */
export function shellLine(command: string): string {
  const [, flag, line, ...more] = parse(command, (name) => `$${name}`);
  const wrapped = (flag === '-c' || flag === '-lc') && typeof line === 'string' && more.length === 0;
  return wrapped ? line : command;
}

/** None for an item that is no tool call. A patch is one call for each file. Tools have the names that agent files use. */
export function describeCalls(item: ThreadItem, root: string): ToolCall[] {
  const { id } = item;
  const fromRoot = (path: string): string => fileMeant(root, resolve(root, item.cwd ?? '.', path));
  switch (item.type) {
    case 'commandExecution': {
      const line = shellLine(item.command ?? '');
      const shown = shellReads(line).map((read) => ({ ...read, path: fromRoot(read.path) }));
      const effect = lineOnlyReads(line) ? 'none' : 'any';
      return [{ id, tool: 'Bash', effect, summary: oneLine(line, 200), reads: shown.length > 0 ? shown : undefined }];
    }
    case 'fileChange':
      return (item.changes ?? [])
        .flatMap(({ path, kind }) => (kind.move_path ? [path, kind.move_path] : [path]))
        .map(fromRoot)
        .map((path, at) => ({ id: `${id}:${at}`, tool: 'Edit', effect: 'edit', path, summary: oneLine(path, 200) }));
    case 'mcpToolCall':
      return [{ id, tool: `mcp__${item.server}__${item.tool}`, effect: 'any', summary: '' }];
    case 'webSearch':
      return [{ id, tool: 'WebSearch', effect: 'none', summary: oneLine(item.query ?? '', 200) }];
    default:
      return [];
  }
}
