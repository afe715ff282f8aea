import { fileMeant } from '../../project/paths.ts';
import { lineOnlyReads } from '../../project/shell/read-only.ts';
import { looksAtFiles, shellReads } from '../../project/shell/reads.ts';
import type { Denial, FileRead, ToolCall } from '../../protocol/conversation.ts';
import { EDIT_TOOLS } from '../../protocol/roles.ts';
import { oneLine } from '../../support/text.ts';
import { digestOf } from '../digest.ts';
import { rulingOn } from '../policy/approvals.ts';
import { commandRefusal } from '../policy/refusals.ts';
import type { StageScope, ToolUse } from '../runner.ts';

const READ_TOOLS = ['Read', 'Glob', 'Grep', 'WebFetch', 'WebSearch'];

function text(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

export function describeCall({ id, name, input }: ToolUse, root: string): ToolCall {
  const file = text(input.file_path) ?? text(input.notebook_path);
  const path = file === undefined ? undefined : fileMeant(root, file);
  const command = text(input.command);
  const summary = oneLine(command ?? path ?? text(input.pattern) ?? text(input.url) ?? text(input.query) ?? '', 200);
  const reads = READ_TOOLS.includes(name) || (name === 'Bash' && lineOnlyReads(command ?? ''));
  const effect = reads ? 'none' : EDIT_TOOLS.includes(name) ? 'edit' : 'any';
  const shown = (name === 'Read' && file ? [readRange(file, input)] : shellReads(command ?? '')).map((read) => ({
    ...read,
    path: fileMeant(root, read.path),
  }));
  return { id, tool: name, effect, path, summary, reads: shown.length > 0 ? shown : undefined };
}

/** Without a limit, the Read tool shows this many lines. */
const READ_LINES = 2000;

function readRange(path: string, { offset, limit }: ToolUse['input']): FileRead {
  const start = Number(offset) || 1;
  return { path, start, end: start + (Number(limit) || READ_LINES) - 1 };
}

/** What a call showed of the project's files; undefined for one that does something else. */
export function textRead({ name, input }: ToolUse, result: unknown): string | undefined {
  const command = name === 'Bash' ? text(input.command) : undefined;
  const reads =
    command === undefined ? ['Read', 'Grep', 'Glob'].includes(name) : lineOnlyReads(command) || looksAtFiles(command);
  if (!reads) return undefined;
  return Array.isArray(result) ? result.map((block: { text?: string }) => block.text ?? '').join('\n') : text(result);
}

export function digestCall({ name, input }: ToolUse, result: unknown): string {
  const { description: _, ...essential } = input;
  return digestOf([name, essential], result);
}

/** `byRule` is a denial by a deny rule, ours or the user's, which no allow entry overrides. */
export function describeDenial(use: ToolUse, context: StageScope & { byRule: boolean }): Denial {
  const { summary } = describeCall(use, context.root);
  const command = use.name === 'Bash' ? text(use.input.command) : undefined;
  if (command === undefined) return { subject: `${use.name} ${summary}` };
  const allowable = !context.byRule && commandRefusal(command, context) === undefined;
  const ruling = allowable ? rulingOn(command, context) : undefined;
  return { subject: summary, rule: ruling?.allowed === false ? ruling.rule : undefined };
}

/** The files, from the project's root, that these calls edit. */
export function editedBy(uses: Iterable<ToolUse>, root: string): string[] {
  const calls = [...uses].map((use) => describeCall(use, root));
  return calls.flatMap(({ effect, path }) => (effect === 'edit' && path ? [path] : []));
}
