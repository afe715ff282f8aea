import { LineCounter, parseDocument } from 'yaml';
import { LIMITS } from '../protocol/limits.ts';
import { UserError } from '../support/errors.ts';
import { isRecord } from '../support/is-record.ts';
import { oneLine } from '../support/text.ts';
import { readFileOrInput } from './input.ts';

/** The JSON in the file that `resume --submission` names. Whether it is a good submission is for the engine to say. */
export async function readSubmissionFile(file: string, cwd: string): Promise<object> {
  const { text, origin } = await readFileOrInput(file, cwd, { what: 'submission', limitBytes: LIMITS.submissionBytes });
  // Copied from a chat, it comes in a code fence. The fence's line stays, so that line numbers are the file's.
  const source = text.replace(/^(\s*)```\w*(\n[\s\S]*)```\s*$/, '$1$2');
  if (source.trim() === '') throw new UserError(`${origin}: the submission is empty. The run still waits.`);
  let value: unknown;
  try {
    value = JSON.parse(source);
  } catch {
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
  const [error] = parseDocument(source.replaceAll('\t', ' '), {
    schema: 'json',
    lineCounter,
    prettyErrors: false,
  }).errors;
  const offset = error?.pos[0] ?? source.search(/,\s*[\]}]|'|#/);
  if (offset < 0) return ': not valid JSON';
  const { line, col } = lineCounter.linePos(offset);
  return `:${line}:${col}: not valid JSON at "${oneLine(source.slice(offset, offset + 40).split('\n')[0] ?? '') || 'the end'}"`;
}
