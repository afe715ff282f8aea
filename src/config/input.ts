// What the user hands over on the command line, in a file or on standard input: a task, or a submission.
import { resolve } from 'node:path';
import { LineCounter, parseDocument } from 'yaml';
import { LIMITS } from '../protocol/limits.ts';
import { orUndefined, UserError } from '../support/errors.ts';
import { isRecord } from '../support/loose.ts';
import { decodeText, readText } from '../support/read-text.ts';
import { oneLine } from '../support/text.ts';

const limitBytes = LIMITS.taskBytes;

export interface Typed {
  words: string[];
  taskFile?: string;
  cwd: string;
  what?: 'task' | 'note';
}

/** The task from the command line, exactly as given, or from a file ("-" is standard input). */
export async function readTask({ words, taskFile, cwd, what = 'task' }: Typed): Promise<string> {
  if (taskFile === undefined) return taskFromWords(words, what);
  if (words.length > 0)
    throw new UserError(`The ${what} was given both as text and with --${what}-file. Give only one.`);
  if (taskFile === '') throw new UserError(`--${what}-file needs the name of a file, or - for standard input.`);

  const { text, origin } = await readFileOrInput(taskFile, cwd, { what, limitBytes });
  if (isBlank(text)) throw new UserError(`${origin}: the ${what} is empty. Say what you want done.`);
  return text;
}

/** As `readTask`, for words that add to a task from elsewhere, and so may be missing. */
export async function readNote(options: Typed): Promise<string> {
  return options.taskFile === undefined && isBlank(options.words.join('')) ? '' : readTask(options);
}

function taskFromWords(words: string[], what: string): string {
  const text = words.join(' ');
  if (isBlank(text)) {
    throw new UserError('No task was given. Say what you want done, as in: neuralrelay start "add a --verbose flag"');
  }
  if (Buffer.byteLength(text) > limitBytes) {
    throw new UserError(
      `The ${what} is larger than the limit of ${limitBytes / 1024} KB. Put the details in a file, and give that with --attach.`,
    );
  }
  return text;
}

function isBlank(text: string): boolean {
  return /^[\s\p{Cc}\p{Cf}]*$/u.test(text);
}

/** The JSON in the file that `resume --submission` names. Whether it is a good submission is for the engine to say. */
export async function readSubmissionFile(file: string, cwd: string): Promise<object> {
  const { text, origin } = await readFileOrInput(file, cwd, { what: 'submission', limitBytes: LIMITS.submissionBytes });
  // Copied from a chat, it comes in a code fence. The fence's line stays, so that line numbers are the file's.
  const source = text.replace(/^(\s*)```\w*(\n[\s\S]*)```\s*$/, '$1$2');
  if (source.trim() === '') throw new UserError(`${origin}: the submission is empty. The run still waits.`);
  const value = orUndefined<unknown>(() => JSON.parse(source));
  if (value === undefined) {
    throw new UserError(
      `${origin}${faultIn(source)}. Check the commas, brackets and straight double quotes. The run still waits.`,
    );
  }
  if (isRecord(value)) return value;
  throw new UserError(`${origin}: expected a JSON object with "handoff" or "blocked". The run still waits.`);
}

/** JSON is YAML, and that parser knows line numbers, which JSON.parse does not always give. */
function faultIn(source: string): string {
  const lineCounter = new LineCounter();
  const options = { schema: 'json', lineCounter, prettyErrors: false };
  const [error] = parseDocument(source.replaceAll('\t', ' '), options).errors;
  const offset = error?.pos[0] ?? source.search(/,\s*[\]}]|'|#/);
  if (offset < 0) return ': not valid JSON';
  const { line, col } = lineCounter.linePos(offset);
  return `:${line}:${col}: not valid JSON at "${oneLine(source.slice(offset, offset + 40).split('\n')[0] ?? '') || 'the end'}"`;
}

/** The text of a file that a flag names, where "-" is standard input. `origin` names it in messages. */
async function readFileOrInput(
  file: string,
  cwd: string,
  options: { what: string; limitBytes: number },
): Promise<{ text: string; origin: string }> {
  if (file !== '-') return { text: readText(resolve(cwd, file), options), origin: oneLine(resolve(cwd, file)) };
  const origin = 'standard input';
  return { text: decodeText(await readInput(options.limitBytes), origin, options), origin };
}

/** Stops just past the limit, so that an endless stream ends too. */
async function readInput(limitBytes: number): Promise<Buffer> {
  const chunks: Buffer[] = [];
  let size = 0;
  for await (const chunk of process.stdin as AsyncIterable<Buffer>) {
    chunks.push(chunk);
    size += chunk.length;
    if (size > limitBytes) break;
  }
  return Buffer.concat(chunks);
}
