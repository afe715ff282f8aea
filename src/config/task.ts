import { resolve } from 'node:path';
import { LIMITS } from '../protocol/limits.ts';
import { UserError } from '../support/errors.ts';
import { decodeText, readText } from '../support/read-text.ts';
import { oneLine } from '../support/text.ts';

const limitBytes = LIMITS.taskBytes;

/** The task from the command line, exactly as given, or from a file ("-" is standard input). */
export async function readTask(options: { words: string[]; taskFile?: string; cwd: string }): Promise<string> {
  const { words, taskFile, cwd } = options;
  if (taskFile === undefined) return taskFromWords(words);
  if (words.length > 0) throw new UserError('The task was given both as text and with --task-file. Give only one.');
  if (taskFile === '') throw new UserError('--task-file needs the name of a file, or - for standard input.');

  const origin = taskFile === '-' ? 'standard input' : resolve(cwd, taskFile);
  const text =
    taskFile === '-'
      ? decodeText(await readInput(), origin, { what: 'task', limitBytes })
      : readText(origin, { what: 'task file', limitBytes });
  if (isBlank(text)) throw new UserError(`${oneLine(origin)}: the task is empty. Say what you want done.`);
  return text;
}

function taskFromWords(words: string[]): string {
  const text = words.join(' ');
  if (isBlank(text)) {
    throw new UserError('No task was given. Say what you want done, as in: neuralrelay start "add a --verbose flag"');
  }
  if (Buffer.byteLength(text) > limitBytes) {
    throw new UserError(
      `The task is larger than the limit of ${limitBytes / 1024} KB. Put the details in a file and name it in the task.`,
    );
  }
  return text;
}

function isBlank(text: string): boolean {
  return /^[\s\p{Cc}\p{Cf}]*$/u.test(text);
}

/** Stops just past the limit, so that an endless stream ends too. */
async function readInput(): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limitBytes) break;
  }
  return Buffer.concat(chunks);
}
