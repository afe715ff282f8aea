import { LIMITS } from '../protocol/limits.ts';
import { UserError } from '../support/errors.ts';
import { readFileOrInput } from './input.ts';

const limitBytes = LIMITS.taskBytes;

/** The task from the command line, exactly as given, or from a file ("-" is standard input). */
export async function readTask(options: { words: string[]; taskFile?: string; cwd: string }): Promise<string> {
  const { words, taskFile, cwd } = options;
  if (taskFile === undefined) return taskFromWords(words);
  if (words.length > 0) throw new UserError('The task was given both as text and with --task-file. Give only one.');
  if (taskFile === '') throw new UserError('--task-file needs the name of a file, or - for standard input.');

  const { text, origin } = await readFileOrInput(taskFile, cwd, { what: 'task', limitBytes });
  if (isBlank(text)) throw new UserError(`${origin}: the task is empty. Say what you want done.`);
  return text;
}

/** As `readTask`, for words that add to a task from elsewhere, and so may be missing. */
export async function readNote(options: { words: string[]; taskFile?: string; cwd: string }): Promise<string> {
  return options.taskFile === undefined && isBlank(options.words.join('')) ? '' : readTask(options);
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
