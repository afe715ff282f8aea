// Every runner's tool calls, as the journal is told of them.
import { resolve } from 'node:path';
import { quote } from 'shell-quote';
import { fileMeant } from '../project/paths.ts';
import { lineOnlyReads, looksAtFiles, shellReads } from '../project/shell/read-only.ts';
import type { Activity, FileRead, ToolCall } from '../protocol/conversation.ts';
import { EDIT_TOOLS } from '../protocol/roles.ts';
import { digest } from '../support/digest.ts';
import { oneLine } from '../support/text.ts';
import { rulingOn } from './policy/approvals.ts';
import { commandRefusal } from './policy/refusals.ts';
import { FILE_READERS } from './policy/rules.ts';
import type { Listener, StageScope, ToolUse } from './runner.ts';

/** The tool that Claude Code adds for an output schema. */
export const SUBMIT_TOOL = 'StructuredOutput';
export const READ_TOOLS = [...FILE_READERS, 'WebFetch', 'WebSearch', SUBMIT_TOOL];
/** Without a limit, the Read tool shows this many lines. */
const READ_LINES = 2000;
/** Times, durations and addresses differ between two runs of a command that came to the same thing. */
const INCIDENTAL = /\d+\.\d+|\d+\s?(ms|s)\b|\d\d:\d\d:\d\d|0x[\da-f]+/g;

function text(value: unknown): string | undefined {
  return typeof value === 'string' ? value : undefined;
}

/** `folder` is where the call is made. */
export function describeCall({ id, name, input }: ToolUse, root: string, folder?: string | null): ToolCall {
  const meant = (written: string): string => fileMeant(root, resolve(root, folder ?? '.', written));
  const file = text(input.file_path) ?? text(input.notebook_path);
  const path = file === undefined ? undefined : meant(file);
  const command = text(input.command);
  const summary = oneLine(command ?? path ?? text(input.pattern) ?? text(input.url) ?? text(input.query) ?? '', 200);
  const onlyReads = READ_TOOLS.includes(name) || (name === 'Bash' && lineOnlyReads(command ?? ''));
  const effect = onlyReads ? 'none' : EDIT_TOOLS.includes(name) ? 'edit' : 'any';
  const shown = name === 'Read' && file ? [readRange(file, input)] : shellReads(command ?? '');
  const reads = shown.map((read) => ({ ...read, path: meant(read.path) }));
  return { id, tool: name, effect, path, summary, reads: reads.length > 0 ? reads : undefined };
}

function readRange(path: string, { offset, limit }: ToolUse['input']): FileRead {
  const start = Number(offset) || 1;
  return { path, start, end: start + (Number(limit) || READ_LINES) - 1 };
}

/** Waits until the engine is ready for calls to write. If it cannot be, gives the reason for the agent. */
export async function heldUp(
  uses: readonly ToolUse[],
  listener: Listener,
  root: string,
  folder?: string | null,
): Promise<string | undefined> {
  try {
    for (const use of uses) {
      const call = describeCall(use, root, folder);
      const line = text(use.input.command);
      const command = line && folder ? `${quote(['cd', folder])}\n${line}` : line;
      if (call.effect !== 'none') await listener.beforeWrite({ ...call, command });
    }
    return undefined;
  } catch {
    return 'NeuralRelay could not record the files as they are, so nothing may change them.';
  }
}

/** Tells the listener what a call showed of the project's files, and gives the activity that ends the call. */
export function endCall(use: ToolUse, ran: boolean, result: unknown, listener: Pick<Listener, 'onRead'>): Activity {
  const read = ran ? textRead(use, result) : undefined;
  if (read) listener.onRead(read);
  const { description: _, ...essential } = use.input;
  const output = (JSON.stringify(result) ?? '').replace(INCIDENTAL, '#');
  return { type: 'tool_ended', id: use.id, ran, digest: digest([use.name, essential, output]).slice(0, 12) };
}

function textRead({ name, input }: ToolUse, result: unknown): string | undefined {
  const command = name === 'Bash' ? text(input.command) : undefined;
  const reads = command === undefined ? FILE_READERS.includes(name) : lineOnlyReads(command) || looksAtFiles(command);
  if (!reads) return undefined;
  return Array.isArray(result) ? result.map((block: { text?: string }) => block.text ?? '').join('\n') : text(result);
}

/** `byRule` is a denial by a deny rule, ours or the user's, which no allow entry overrides. */
export function denialOf(use: ToolUse, scope: StageScope, byRule: boolean): Activity {
  const { summary } = describeCall(use, scope.root);
  const command = use.name === 'Bash' ? text(use.input.command) : undefined;
  if (command === undefined) return { type: 'tool_denied', denial: { subject: `${use.name} ${summary}` } };
  const ruling = byRule || commandRefusal(command, scope) ? undefined : rulingOn(command, scope);
  const rule = ruling?.allowed === false ? ruling.rule : undefined;
  return { type: 'tool_denied', denial: { subject: summary, rule } };
}
